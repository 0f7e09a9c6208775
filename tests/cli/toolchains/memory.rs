//! A program is charged for what it keeps, not for its garbage or its runtime.

use super::desk;

/// Each makes 600 blocks of a megabyte, and keeps the last KEPT.
const JAVA: &str = "class Main { public static void main(String[] a) { long[][] kept = new long[KEPT][];
    for (int i = 0; i < 600; i++) kept[i % KEPT] = new long[125000]; System.out.print(42); } }";
const NODE: &str =
    "const kept = []; for (let i = 0; i < 600; i++) kept[i % KEPT] = new Array(125000).fill(0.5); console.log(42);";
const PYTHON: &str = "kept = [0] * KEPT\nfor i in range(600): kept[i % KEPT] = [i] * 125000\nprint(42)";
const GO: &str = "package main\nimport \"fmt\"\nvar kept [KEPT][]int\nfunc main() { for i := 0; i < 600; i++ {
    block := make([]int, 125000); for j := range block { block[j] = j }; kept[i % KEPT] = block }; fmt.Println(42) }";

fn assert_verdicts(name: &str, source: &str, options: &str, trials: &[(u32, u32, &str)]) {
    let desk = desk();
    for (limit, kept, verdict) in trials {
        desk.write(name, source.replace("KEPT", &kept.to_string()));
        desk.assert_verdict(&format!("{name} -c t -t 20s -m {limit} --no-allowance {options}"), verdict);
    }
}

#[test]
fn java_and_node_may_fill_the_limit_with_garbage_however_small_it_is() {
    for (name, source) in [("a.java", JAVA), ("a.js", NODE)] {
        assert_verdicts(name, source, "", &[(256, 100, "AC"), (256, 300, "MLE"), (8, 1, "AC"), (8, 100, "MLE")]);
    }
}

#[test]
fn one_java_array_may_take_most_of_the_limit() {
    let source =
        "class Main { public static void main(String[] a) { System.out.print((new byte[KEPT << 20])[0] + 42); } }";
    assert_verdicts("a.java", source, "", &[(128, 100, "AC"), (128, 130, "MLE")]);
}

#[test]
#[ignore = "needs pypy3 and go"]
fn pypy_and_go_collect_before_the_limit() {
    let trials = [(256, 120, "AC"), (256, 330, "MLE"), (32, 2, "AC")];
    assert_verdicts("a.py", PYTHON, "-l pypy", &trials);
    assert_verdicts("a.go", GO, "", &trials);
}
