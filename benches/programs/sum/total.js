const [, ...values] = require("fs").readFileSync("/dev/stdin", "utf8").trim().split(/\s+/).map(Number);
console.log(values.reduce((sum, value) => sum + value));
