"""How many inputs a second `stress` tries, beside a shell loop."""

import os
import shlex
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench import CORES, RELEASE, Bench, bare_command, diffing, header, row, seconds_of

SANITIZING_CXX = "g++ -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_DEBUG"

BEST_RUN = """// Submission {number}.
#include <stdio.h>
int main(void) {{
    long n, value, here = 0, best = -1000;
    scanf("%ld", &n);
    while (scanf("%ld", &value) == 1) {{
        here = (here > 0 ? here : 0) + value;
        best = here > best ? here : best;
    }}
    printf("%ld\\n", best + ({mistake}));
}}
"""


def compare(name: str, baseline: float, rate: float) -> None:
    row(name, f"{baseline:,.1f}", f"{rate:,.0f}", f"{rate / baseline:,.1f}×")


def stress(bench: Bench) -> None:
    bench.run("gcc -O2 -static board_generator.c -o boards")
    bench.run("g++ -O2 light.cpp -o dynamic")
    header("solution", "shell loop, inputs/s", "`stress`, inputs/s", "ratio")
    light = {
        "light C++": "light.cpp",
        "light C++, `--cold`": "light.cpp --cold",
        "light prebuilt dynamic binary": "dynamic",
        "light Rust": "light.rs",
        "light Java": "Light.java",
        "light Python": "light.py",
    }
    examples = {f"example `{name}`": f"examples/{name}" for name in ("correct.cpp", "Main.java", "correct.py")}
    others = {f"`{path.parent.name}/{path.name}`": shlex.quote(str(path)) for path in bench.solutions}
    for name, words in {**light, **examples, **others}.items():
        source = shlex.split(words)[0]
        bare = bare_command(bench, source) if Path(source).suffix else f"./{source}"
        baseline = bench.shell_rate("./boards", diffing(bare, shlex.quote(str(RELEASE / "princesses-reference"))))
        compare(name, baseline, bench.stress_rate(words))


def modes(bench: Bench) -> None:
    """Each language and mode on a problem that takes no work: the sum of up to 8 numbers."""
    header("mode", "shell loop, inputs/s", "`stress`, inputs/s", "ratio")
    generator, reference = bare_command(bench, "sum/generator.c"), bare_command(bench, "sum/total.cpp")
    usual = "--generator sum/generator.c --reference sum/total.cpp"
    solutions = {
        "C++": "total.cpp",
        "C++ on a thread with a large stack": "thread.cpp",
        "Rust on a thread with a large stack": "thread.rs",
        "Go": "total.go",
        "Python": "total.py",
        "JavaScript with `readFileSync`": "total.js",
        "JavaScript with `readline`": "lines.js",
    }
    for name, source in solutions.items():
        baseline = bench.shell_rate(generator, diffing(bare_command(bench, f"sum/{source}"), reference))
        compare(name, baseline, bench.stress_rate(f"sum/{source} {usual}"))

    bench.run(f"{SANITIZING_CXX} -o sanitized sum/total.cpp")
    baseline = bench.shell_rate(generator, diffing("ASAN_OPTIONS=detect_leaks=0 ./sanitized", reference))
    compare("C++ with `--sanitize`", baseline, bench.stress_rate(f"sum/total.cpp {usual} --sanitize"))

    python = [bare_command(bench, f"sum/{name}.py") for name in ("generator", "total", "checker")]
    baseline = bench.shell_rate(python[0], diffing(reference, python[1]))
    rate = bench.stress_rate("sum/total.cpp --generator sum/generator.py --reference sum/total.py")
    compare("C++ with a Python generator and reference", baseline, rate)

    baseline = bench.shell_rate(generator, diffing(reference, reference, f"{python[2]} in$$"))
    rate = bench.stress_rate(f"sum/total.cpp {usual} --checker sum/checker.py")
    compare("C++ with a Python checker", baseline, rate)

    solution, interactor = bare_command(bench, "sum/asks.cpp"), bare_command(bench, "sum/interactor.cpp")
    baseline = bench.shell_rate(generator, f"{solution} < pipe$$ | {interactor} in$$ > pipe$$")
    rate = bench.stress_rate("sum/asks.cpp --generator sum/generator.c --interactor sum/interactor.cpp")
    compare("Interactive, C++ on both sides", baseline, rate)


def overhead(bench: Bench) -> None:
    """A slow solution on the same boards, with nothing around it and under `stress`."""
    count = 1000
    bench.run(f"tribunal generate --count {count} --seed 1 --out same-boards")
    header(f"{count:,} boards", "bare binary", "`stress`", "ratio of times")
    for source in [bench.folder / "examples/correct.cpp", *(path for path in bench.solutions if path.suffix == ".cpp")]:
        binary = bench.folder / bare_command(bench, str(source))

        def run_bare(board: Path, binary: Path = binary) -> None:
            with board.open() as stdin:
                subprocess.run([binary], stdin=stdin, stdout=subprocess.DEVNULL, check=True)

        def run_all_bare() -> None:
            with ThreadPoolExecutor(CORES) as pool:
                list(pool.map(run_bare, (bench.folder / "same-boards").glob("*.in")))

        bare = seconds_of(run_all_bare)
        ours = bench.time(f"tribunal stress {shlex.quote(os.fspath(source))} --runs {count} --seed 1", repeats=1)
        row(f"`{source.parent.name}/{source.name}`", f"{bare:.2f} s", f"{ours:.2f} s", f"{ours / bare:.2f}")


def many(bench: Bench) -> None:
    """Fifty submissions in one `stress`, beside one `stress` for each. Every fifth is wrong."""
    count, runs = 50, 2000
    for number in range(count):
        mistake = f"n == {number // 5 + 2}" if number % 5 == 0 else "0"
        bench.write(f"fifty/{number}.c", BEST_RUN.format(number=number, mistake=mistake))
    header(f"{count} submissions, {runs:,} inputs", "one by one", "CPU time", "together", "CPU time")
    for language, reference in {"C++": "best_run_brute.cpp", "Python": "best_run.py"}.items():
        options = f"--generator array_generator.cpp --reference {reference} --runs {runs} --seed 1"

        def together(options: str = options) -> None:
            bench.run(f"tribunal stress fifty {options}", status=1)

        def one_by_one(options: str = options) -> None:
            for number in range(count):
                bench.run(f"tribunal stress fifty/{number}.c {options}", status=int(number % 5 == 0))

        together()
        row(f"{language} reference", *wall_and_cpu(one_by_one), *wall_and_cpu(together))


def wall_and_cpu(work: Callable[[], None]) -> list[str]:
    before = os.times()
    work()
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return [f"{after.elapsed - before.elapsed:.1f} s", f"{cpu:.1f} s"]


def exhaustive(bench: Bench) -> None:
    bench.run("tribunal stress light.cpp -p princesses --runs 1")
    seconds, peak = bench.time_and_peak("tribunal stress light.cpp -p princesses --exhaustive")
    header("all 33,554,432 boards", "time", "harness memory")
    row("light C++", f"{seconds:.0f} s", f"{peak:.0f} MiB")
