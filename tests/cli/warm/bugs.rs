//! What the programs of the differential test are made of.
//!
//! Each reads `n` and should print `2n`. Its bug strikes when `hit` is set, and may change `answer`,
//! crash or do no harm, but does the same in every cold run. `$FEW`, `$SOME` and `$MANY` are numbers.

pub struct Parts {
    pub frame: &'static str,
    /// Each sets `salt`, which no right answer depends on.
    pub seeds: &'static [&'static str],
    pub reads: &'static [&'static str],
    /// The first few give every verdict between them.
    pub bugs: &'static [&'static str],
    pub writes: &'static [&'static str],
}

pub const CPP: Parts = Parts {
    frame: r#"#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>
#define APART __attribute__((noipa))
int table[$SOME], calls;
APART int peek(const int *cells, long at) { return cells[at]; }
APART void poke(int *cells, long at, int value) { cells[at] = value; }
APART void litter(int value) { int cells[64]; for (int at = 0; at < 64; at++) poke(cells, at, value); }
APART int unset(int at) { int cells[64]; return peek(cells, at); }
APART int descend(long left) { int cells[256]; poke(cells, 0, 0); return left ? descend(left - 1) + peek(cells, 0) : 0; }
unsigned draw() { unsigned salt; $SEED return salt; }
unsigned salt = draw();
int main() {
    int n;
    char text[32] = {};
    $READ
    int hit = n == $TRIGGER, answer = 2 * n + calls++ + (n == $LAST && !getauxval(AT_SYSINFO_EHDR));
    poke(table, 0, salt);
    answer += peek(table, 0) - salt;
    $BUG
    $WRITE
}
"#,
    seeds: &[
        "salt = 7;",
        "srand(time(0)); salt = rand();",
        "salt = __builtin_ia32_rdtsc();",
        "getrandom(&salt, sizeof salt, 0);",
        "salt = getpid() ^ clock();",
    ],
    reads: &[
        r#"scanf("%d", &n);"#,
        "read(0, text, 31); n = atoi(text);",
        r#"fscanf(fopen("/dev/stdin", "r"), "%d", &n);"#,
        "fseek(stdin, 0, SEEK_END); long size = ftell(stdin); rewind(stdin); fread(text, 1, size, stdin); n = atoi(text);",
        "setvbuf(stdin, 0, _IONBF, 0); n = atoi(fgets(text, 32, stdin));",
    ],
    bugs: &[
        // Past the end of an array
        "int *cells = new int[$MANY]; peek(cells, $MANY - 1 + hit * (14000 + $SOME));",
        "int *cells = new int[$SOME](); peek(cells, $SOME - 1 + hit * $FEW);",
        "int *cells = new int[4 * $FEW + 2](); answer += peek(cells, 4 * $FEW + 1 + hit);",
        "int *cells = new int[$MANY](); answer += peek(cells, $MANY - 1 + hit * $FEW);",
        "int *cells = new int[$MANY](), *more = new int[$MANY](); poke(cells, 0, 0); answer += peek(more, hit * ($MANY + 2000));",
        "int *cells = new int[$MANY](); answer += peek(cells, -hit * $SOME);",
        "int *cells = new int[$SOME](); peek(cells, hit * $MANY);",
        "int *cells = new int[$FEW](), *more = new int[$FEW](); for (int at = 0; at < $FEW + hit * 6; at++) poke(cells, at, -1); poke(more, 0, 0); delete[] more;",
        "int cells[$FEW] = {}; peek(cells, hit * $MANY);",
        "peek(table, $SOME - 1 + hit * $FEW);",
        "peek(table, -hit * 100L * $MANY);",
        // Uninitialised and freed memory
        "litter(hit); answer += unset(20 + $FEW);",
        "int *cells = (int *)malloc(4 * $MANY); answer += peek(cells, $SOME); poke(cells, $SOME, 1);",
        "int *cells = new int[32]; poke(cells, 8 + $FEW, hit); delete[] cells; answer += peek(new int[32], 8 + $FEW);",
        "int *cells = new int[$MANY](); if (hit) delete[] cells; answer += peek(cells, $SOME);",
        "int *cells = new int[$FEW](); poke(cells, 0, 0); if (hit) delete[] cells; poke(table, 0, 0); delete[] cells;",
        "int *cells = (int *)calloc($MANY, 4), *grown = (int *)realloc(cells, 40 * $MANY); answer += peek(grown, hit * 9 * $MANY);",
        "answer += peek(table, $FEW); poke(table, $FEW, n);",
        // Other crashes
        "answer += descend(hit ? $SOME * 20 : $FEW);",
        "answer += n / peek(&(hit ^= 1), 0) - n;",
        // Odd I/O
        r#"if (hit) { printf("%d\n", answer); _exit(0); }"#,
        r#"if (hit) { fprintf(stderr, "%d\n", n); close(1); }"#,
        r#"int more = 0; if (hit) answer += scanf("%d", &more) != EOF;"#,
        r#"if (hit) answer += lseek(1, 0, SEEK_CUR) >= 0 || isatty(0) || isatty(1);"#,
        r#"if (hit) { printf("%d\n", answer); return $FEW % 2 * 256; }"#,
    ],
    writes: &[
        r#"printf("%d\n", answer);"#,
        r#"write(1, text, sprintf(text, "%d\n", answer));"#,
        r#"fprintf(fdopen(dup(1), "w") ?: stdout, "%d", answer); exit(0);"#,
    ],
};

pub const JAVA: Parts = Parts {
    frame: r#"import java.io.*;
import java.nio.file.*;
import java.util.*;
class Main$NUMBER {
    static int[] table = new int[$SOME];
    static int calls;
    static final long salt = $SEED;
    static class Lazy { static int uses; static List<Integer> seen = new ArrayList<>(); }
    static int descend(int left) { return left == 0 ? 0 : descend(left - 1); }
    public static void main(String[] args) throws Exception {
        int n = $READ;
        int hit = n == $TRIGGER ? 1 : 0, answer = 2 * n + calls++ + (int) (salt - salt);
        if (n == $LAST && new Throwable().getStackTrace().length > 1) answer++;
        $BUG
        $WRITE
    }
}
"#,
    seeds: &[
        "7",
        "new Random().nextLong()",
        "System.nanoTime()",
        "new Object().hashCode()",
        "(long) (Math.random() * 99)",
    ],
    reads: &[
        "Integer.parseInt(new BufferedReader(new InputStreamReader(System.in)).readLine())",
        "Integer.parseInt(new String(new FileInputStream(FileDescriptor.in).readAllBytes()).trim())",
        r#"Integer.parseInt(new String(Files.readAllBytes(Paths.get("/dev/stdin"))).trim())"#,
        "Integer.parseInt(new String(System.in.readNBytes(System.in.available())).trim())",
    ],
    bugs: &[
        "answer += table[$SOME - 1 + hit * $FEW];",
        r#"if (hit > 0) { System.out.println(n); try (PrintWriter out = new PrintWriter("/dev/stdout")) { out.println(answer); } return; }"#,
        "answer += table[$FEW]++ + Lazy.uses++ + Lazy.seen.size(); Lazy.seen.add(n);",
        "if (hit > 0) { new PrintWriter(System.out).println(answer); return; }",
        "Integer[] boxes = new Integer[2]; boxes[0] = 0; answer += boxes[hit];",
        "if (hit > 0) { System.out.println(answer); System.exit($FEW % 2 * 256 + $SOME % 2); }",
        "if (hit > 0) System.out.close();",
        r#"if (hit > 0) { try (FileOutputStream out = new FileOutputStream(FileDescriptor.out)) { out.getChannel().position(); } }"#,
        r#"Thread thread = new Thread(null, () -> table[0] = 1 + descend(hit * 10 * $MANY), "", 1 << 19); thread.start(); thread.join(); answer += table[0] - 1;"#,
        r#"Thread thread = new Thread(null, () -> table[0] = 1 + descend(hit * $SOME), "", 1 << 26); thread.start(); thread.join(); answer += table[0] - 1;"#,
        "Set<int[]> keys = new HashSet<>(); keys.add(table); answer += keys.contains(hit > 0 ? table.clone() : table) ? 0 : 1;",
        "if (hit > 0) System.err.println(System.in.read());",
        r#"if (hit > 0) { System.in.close(); answer += new FileInputStream("/dev/stdin").read() < 0 ? 1 : 0; }"#,
    ],
    writes: &[
        "System.out.println(answer);",
        "try (PrintStream out = new PrintStream(new FileOutputStream(FileDescriptor.out))) { out.print(answer); }",
        r#"try (Writer out = new FileWriter("/dev/stdout")) { out.write(Integer.toString(answer)); }"#,
    ],
};

pub const PYTHON: Parts = Parts {
    frame: r#"import io, os, sys
$SEED
table = [0] * $SOME
def descend(left): return left and descend(left - 1)
n = $READ
hit = int(n == $TRIGGER)
answer = 2 * n + salt - salt + (n == $LAST and os.getpgid(0) != os.getpid())
$BUG
$WRITE
"#,
    seeds: &["salt = 7", "import random; salt = random.getrandbits(30)", "salt = hash('salt')", "salt = id(object())"],
    reads: &[
        "int(input())",
        "int(open(0).read())",
        "int(open('/dev/stdin').readline())",
        "int(io.BytesIO(os.read(0, os.fstat(0).st_size)).readline())",
        "int(sys.stdin.buffer.read())",
    ],
    bugs: &[
        "answer += table[$SOME - 1 + hit * $FEW]",
        "if hit: print(n, flush=True); open('/dev/stdout', 'w').close()",
        "sys.calls = getattr(sys, 'calls', 0) + 1; answer += sys.calls - 1",
        "if not hit: extra = 0\nanswer += extra",
        "answer += descend(hit * (992 + $FEW))",
        "if hit: sys.stdout.tell()",
        "if hit: os.ftruncate(1, 0)",
        "if hit: answer += sys.stdout.seekable() + os.path.isfile('/dev/stdout') + (not sys.stdin.seekable())",
        "if hit: print(answer); os._exit(0)",
        "if hit: print(answer); sys.exit($FEW % 2 * 256 + $SOME % 2)",
        "if hit: input()",
        "if hit: open(1, 'w').close()",
        "if hit: sys.stdout.close()",
        "if hit: print(' ' * $MANY, file=[sys.stdout, sys.stderr][$FEW % 2], flush=True)",
        "if hit: out = open('/dev/stdout', 'w'); out.write('1'); out.flush()",
        "answer += len({str(at) for at in range($FEW)} | {str(hit * $SOME)}) - $FEW",
    ],
    writes: &[
        "print(answer)",
        "os.write(1, b'%d' % answer)",
        "with open('/dev/stdout', 'w') as out: print(answer, file=out)",
        "sys.stdout.buffer.write(b'%d' % answer)",
    ],
};

/// What `main` did is done on a thread with a large stack.
pub const THREAD_FRAME: [(&str, &str); 2] = [
    ("int main() {", "int solve() {"),
    (
        "    $WRITE\n}\n",
        r#"    $WRITE
    return 0;
}
#include <pthread.h>
int main() {
    pthread_attr_t settings;
    pthread_t thread;
    void *status;
    pthread_attr_init(&settings);
    pthread_attr_setstacksize(&settings, 32 << 20);
    pthread_create(&thread, &settings, [](void *) { return (void *)(long)solve(); }, 0);
    pthread_join(thread, &status);
    return (long)status;
}
"#,
    ),
];

/// The input comes from an interactor, which then wants the answer and nothing more.
pub const DIALOGUE: Parts = Parts {
    reads: &[
        r#"scanf("%d", &n);"#,
        "read(0, text, 31); n = atoi(text);",
        "setvbuf(stdin, 0, _IONBF, 0); n = atoi(fgets(text, 32, stdin));",
    ],
    bugs: &[
        "answer += hit;",
        "peek(table, -hit * 100L * $MANY);",
        r#"if (hit) for (int at = 0; at < $MANY; at++) putchar(' ');"#,
        r#"if (hit) { printf("%d\n", answer); return 3; }"#,
        r#"if (hit) { printf("%d\n", answer); _exit(0); }"#,
        r#"if (hit) printf("%d\n", answer);"#,
        r#"if (hit) { puts("0"); fflush(stdout); if (scanf("%d", &n) != 1) return 1; }"#,
        r#"for (int at = 0; hit && at < $MANY; at++) { puts("0"); fflush(stdout); scanf("%d", &n); }"#,
        r#"if (hit) answer += lseek(0, 0, SEEK_CUR) >= 0 || lseek(1, 0, SEEK_CUR) >= 0;"#,
    ],
    ..CPP
};

pub const PYTHON_DIALOGUE: Parts = Parts {
    reads: &["int(input())", "int(sys.stdin.buffer.readline())", "int(os.read(0, 99))"],
    bugs: &["answer += hit", "answer += table[$SOME - 1 + hit * $FEW]", "answer += sys.stdin.seekable()"],
    writes: &["print(answer)", "print(answer, flush=True)"],
    ..PYTHON
};

pub const JAVASCRIPT: Parts = Parts {
    frame: r#"const fs = require("fs");
const salt = $SEED, table = new Array($SOME).fill(0);
const descend = (left) => left && descend(left - 1);
function solve(text) {
  const n = Number(text), hit = Number(n === $TRIGGER);
  let answer = 2 * n + (salt - salt) + (n === $LAST && !/native/.test(Math.random));
  $BUG
  $WRITE
}
$READ
"#,
    seeds: &["7", "Math.random()", "Date.now()", "Number(process.hrtime.bigint() % 99n)"],
    reads: &[
        r#"solve(fs.readFileSync("/dev/stdin", "utf8"));"#,
        "solve(fs.readFileSync(0));",
        r#"require("readline").createInterface({ input: process.stdin }).on("line", solve);"#,
        r#"let all = ""; process.stdin.on("data", (chunk) => (all += chunk)).on("end", () => solve(all));"#,
        "(async () => { for await (const chunk of process.stdin) solve(chunk); })();",
    ],
    bugs: &[
        "answer += table[$SOME - 1 + hit * $FEW];",
        "answer += [table][hit].length - $SOME;",
        "globalThis.calls = (globalThis.calls ?? 0) + 1; answer += calls - 1;",
        "if (hit) process.exitCode = $FEW % 2;",
        "if (hit) { console.log(answer); process.exit($FEW % 2 * 256 + $SOME % 2); }",
        r#"if (hit) Promise.reject(new Error("late"));"#,
        r#"if (hit) process.on("exit", () => console.log(n));"#,
        r#"if (hit) process.once("beforeExit", () => console.log(n));"#,
        "if (hit) setImmediate(() => console.log(n));",
        "answer += descend(hit * $MANY);",
        "for (let at = 0; at < hit * $MANY; at++) table[at % $SOME] = [at, String(at)];",
        "if (hit) answer += Number(Boolean(process.stdout.isTTY || process.stdin.isTTY));",
        r#"if (hit) console.error(" ".repeat($SOME));"#,
    ],
    writes: &["console.log(answer);", "process.stdout.write(`${answer} `);", "fs.writeSync(1, String(answer));"],
};

pub const GO: Parts = Parts {
    frame: r#"package main
import ("bufio"; "fmt"; "io"; "math/rand"; "os"; "syscall"; "time")
var table = make([]int, $SOME)
var calls int
var _, _, _, _ = bufio.NewReader, io.ReadAll, rand.Int, time.Now
func descend(left int) int { if left == 0 { return 0 }; return descend(left - 1) }
func main() {
	var n, hit int
	salt := $SEED
	$READ
	if n == $TRIGGER { hit = 1 }
	answer := 2*n + calls + salt - salt + hit - hit
	calls++
	if n == $LAST && syscall.Getpid() != func() int { group, _ := syscall.Getpgid(0); return group }() { answer++ }
	$BUG
	$WRITE
}
"#,
    seeds: &["7", "time.Now().Nanosecond()", "rand.Intn(99)"],
    reads: &[
        "fmt.Scan(&n)",
        "fmt.Fscan(bufio.NewReader(os.Stdin), &n)",
        "text, _ := io.ReadAll(os.Stdin); fmt.Sscan(string(text), &n)",
    ],
    bugs: &[
        "answer += table[$SOME-1+hit*$FEW]",
        "if hit > 0 { fmt.Fprintln(bufio.NewWriter(os.Stdout), answer); return }",
        "answer += descend(hit * $MANY)",
        "cells := []*int{&calls, nil}; answer += *cells[hit] - 1",
        "if hit > 0 { defer fmt.Println(answer); os.Exit(0) }",
        "for at := 0; at < hit*$SOME; at++ { table = make([]int, $MANY/10) }",
        "if hit > 0 { <-make(chan int) }",
        "counts := map[int]int{}; for at := 0; at < hit*$MANY; at++ { counts[at]++ }; answer += counts[-1]",
    ],
    writes: &["fmt.Println(answer)", "out := bufio.NewWriter(os.Stdout); defer out.Flush(); fmt.Fprintln(out, answer)"],
};
