// Takes SOURCE, and runs it in a Node that the native host rewinds. Each call begins where the
// arguments are opened, so what is loaded and compiled before that costs a call nothing.
"use strict";

const fs = require("fs");
const { runMain } = require("module");
const readline = require("readline");
const { Writable } = require("stream");

/** V8 would draw the same numbers in every call. This is the sfc32 generator. */
function replaceRandom() {
  let state;
  const next = () => {
    if (!state) {
      const source = fs.openSync("/dev/urandom");
      fs.readSync(source, (state = new Uint32Array(4)));
      fs.closeSync(source);
    }
    const [a, b, c, count] = state;
    const result = (a + b + count) >>> 0;
    state.set([b ^ (b >>> 9), c + (c << 3), ((c << 21) | (c >>> 11)) + result, count + 1]);
    return result;
  };
  Math.random = () => (next() * 2 ** 21 + (next() >>> 11)) / 2 ** 53;
}

/** Node compiles its own functions on first use, so this reads and prints as programs do. */
function rehearse(then) {
  const silent = new console.Console(new Writable({ write: (_text, _encoding, done) => done() }));
  fs.readFileSync(__filename).toString();
  process.stdout.write("", () => {});
  void process.stderr;
  const input = fs.createReadStream(null, { fd: fs.openSync(__filename) });
  readline.createInterface({ input }).on("line", (line) => silent.log(line, line.length, BigInt(line.length)));
  input.on("close", () => setTimeout(then));
}

/** Taking Node apart would cost more than most calls, and changes nothing that can be seen. */
function exitWithoutTeardown(status) {
  if (status === 0 && process.listenerCount("exit") === 1 && process.mainModule) {
    fs.openSync("/dev/tribunal-exit");
  }
}

replaceRandom();
rehearse(() => {
  process.on("exit", exitWithoutTeardown);
  process.mainModule = undefined;
  const words = fs.readFileSync("/dev/tribunal-arguments", "utf8").split("\0").slice(0, -1);
  process.argv.splice(1, 2, process.argv[2], ...words);
  runMain();
});
