"""How long single commands take, on small and large inputs."""

import itertools
import shlex
import shutil
import statistics
import zipfile
from functools import partial

from bench import CORES, JUDGE_CXX, ROOT, Bench, bare_command, header, row, seconds_of

STATEMENT = shlex.quote(str(ROOT / "examples/best-run/statement.md"))
SOLUTIONS = ("light.cpp", "light.rs", "Light.java", "light.py")


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.1f} ms" if seconds < 0.1 else f"{seconds * 1000:,.0f} ms"


def waits(bench: Bench) -> None:
    header("wait", "time")
    bench.write("one/1.in", "YYYYY\nSYSYS\nYYYYY\nYSYYS\nYYYYY\n")
    row("`--help`", ms(bench.time("tribunal --help", 30)))
    row("`solve`", ms(bench.time("tribunal solve one/1.in", 30)))
    row("`infer`", ms(bench.time(f"tribunal infer {STATEMENT}", 30)))
    for source in SOLUTIONS:
        row(f"`validate` of an unchanged `{source}`, one case", ms(bench.time(f"tribunal validate {source} -c one", 9)))
    one_input = "tribunal stress light.cpp -p princesses --runs 1"
    row("`stress` of an unchanged `light.cpp`, one input", ms(bench.time(one_input, 9)))

    original, edits = (bench.folder / "best_run.cpp").read_text(), itertools.count()
    bench.write("five/1.in", "1\n5\n")
    bench.write("five/1.out", "5\n")

    def edit_and_judge() -> None:
        bench.write("edited.cpp", f"{original}// {next(edits)}\n")
        bench.run("tribunal validate edited.cpp --cases five")

    without = statistics.median(seconds_of(edit_and_judge) for _ in range(5))
    bench.run("tribunal precompile cpp")
    precompiled = statistics.median(seconds_of(edit_and_judge) for _ in range(5))
    row("an edited `bits/stdc++.h` source, plain", ms(without))
    row("the same, with the precompiled header", f"{ms(precompiled)} ({without / precompiled:.1f}× faster)")


def edit_to_counterexample(bench: Bench) -> None:
    """A wrong C++ source is saved, and searched beside a Python brute force. The compiler alone is the baseline."""
    bench.run("tribunal precompile cpp")
    original, edits = (bench.folder / "best_run.cpp").read_text(), itertools.count()
    header("from a save to the shrunk counterexample", "`g++` alone", "counterexample shown", "hints shown")
    for name, (right, wrong) in {
        "wrong on small inputs": ("best = LLONG_MIN", "best = 0"),
        "an `int` overflow": ("long long best = LLONG_MIN, ending_here", "long long best = LLONG_MIN; int ending_here"),
    }.items():
        text = original.replace(right, wrong).replace("max(ending_here, 0LL)", "max<long long>(ending_here, 0)")
        text, times = text.replace("max(best,", "max<long long>(best,"), []
        for seed in range(5):
            bench.write("edited.cpp", f"{text}// {next(edits)}\n")
            words = f"tribunal stress edited.cpp -r best_run.py --statement {STATEMENT} --seed {seed} --save found-{next(edits)}"
            compiling = seconds_of(partial(bench.run, f"{JUDGE_CXX} edited.cpp -o edited"))
            times.append((compiling, *bench.time_to_line(words, "Counterexample")))
        row(name, *(ms(statistics.median(column)) for column in zip(*times, strict=True)))


def cold(bench: Bench) -> None:
    count = 1000
    bench.run(f"tribunal generate --count {count} --seed 1 --out thousand")
    bench.run(f"{JUDGE_CXX} light.cpp -o static")
    header(f"{count:,} cases, light C++", "time")
    ours = bench.time("tribunal validate static --cases thousand")
    row("`validate`", ms(ours))
    if shutil.which("oj"):
        theirs = bench.time(f"oj test -j{CORES} -c ./static -d thousand", 1)
        row(f"`oj test -j{CORES}`", f"{ms(theirs)} ({theirs / ours:.1f}× as long)")
    words = "tribunal validate static --cases thousand --jobs 1"
    pairs = [(bench.time(words, 1), bench.time(f"{words} --unconfined", 1)) for _ in range(7)]
    confined, unconfined = (statistics.median(times) / count for times in zip(*pairs, strict=True))
    row("one cold run, confined", f"{confined * 1000:.2f} ms")
    row("one cold run, `--unconfined`", f"{unconfined * 1000:.2f} ms")


def every_command(bench: Bench) -> None:
    """One problem in each main language, as both the submission and the reference."""
    commands = [
        "run",
        "validate",
        "stress",
        "generate",
        "solve",
        "explain",
        "check",
        "merge",
        "export",
        "grade",
    ]
    header("numbers", "language", "bare program", *(f"`{command}`" for command in commands))
    for size, source in itertools.product((10, 200_000), ("best_run.cpp", "BestRun.java", "best_run.py")):
        task = f"task-{size}-{source}"
        bench.write(f"{task}/{source}", (bench.folder / source).read_text())
        bench.write(f"{task}/format.txt", f"n: {size}..{size}\na[n]: -1e9..1e9\n")
        bench.write(f"{task}/problem.toml", f'reference = "{source}"\nformat = "format.txt"\n')
        generate = f"generate -p {task} --count 10 --seed 1 --out {task}/cases"
        bench.run(f"tribunal {generate}")
        for shard in (1, 2):
            bench.run(f"tribunal validate {source} -p {task} --shard {shard}/2 --report {shard}.json")
        first = f"{task}/cases/random-0001.in"
        bench.write(f"class-{task}/student/{source}", (bench.folder / source).read_text())
        timed = [
            f"run {source} {first}",
            f"validate {source} -p {task}",
            f"stress {source} -p {task} --runs 10 --seed 1",
            generate,
            f"solve {first} -p {task}",
            f"explain {source} {first} -p {task}",
            f"check {task} --generated 0",
            "merge 1.json 2.json",
            f"export {task} --out package",
            f"grade class-{task} --problem {task}",
        ]
        bare = bench.time(f"sh -c {shlex.quote(f'{bare_command(bench, source)} < {first}')}", 3)
        row(f"{size:,}", source.split(".")[1], ms(bare), *(ms(bench.time(f"tribunal {words}", 3)) for words in timed))


def descriptions(bench: Bench) -> None:
    """Whole commands, with a reference that does nothing."""
    bench.write("quiet.c", "int main(void) { return 0; }\n")
    header("10^6 numbers", "`generate`", "validate, through `solve`")
    for name, body in {
        "array": "n: 1e6..1e6\na[n]: -1e9..1e9",
        "permutation": "n: 1e6..1e6\np[n]: 1..n distinct",
        "tree": "n: 5e5..5e5\ntree(n) { u, v }",
        "simple connected graph": "n: 1e5..1e5, m: 5e5..5e5\ngraph(n, m) simple connected { u, v }",
    }.items():
        bench.write("million.txt", f"{body}\n")
        options, times = "-r quiet.c --empty-answers -f million.txt", []
        for seed in range(5):
            made = bench.time(f"tribunal generate {options} --count 1 --seed {seed} --out million --force", 1)
            times.append((made, bench.time(f"tribunal solve {options} million/random-0001.in", 1)))
        row(name, *(ms(statistics.median(column)) for column in zip(*times, strict=True)))


def large(bench: Bench) -> None:
    header("large input", "time", "harness memory")
    for megabytes in (10, 100):
        text = "123456789\n" * (megabytes * 100_000)
        bench.write("large/1.in", text)
        # Trailing blanks keep the comparison from being one memcmp.
        bench.write("large/1.out", text.replace("\n", " \n", 1))
        bench.run("tribunal validate echo.c --cases large")
        seconds, peak = bench.time_and_peak("tribunal validate echo.c --cases large")
        row(f"a {megabytes} MB input, answer and output", ms(seconds), f"{peak:.0f} MiB")


def folders(bench: Bench) -> None:
    """Every source differs, so each one is built."""
    header("submissions, 41 cases each", "time, builds included", "harness memory")
    mix = ["light.cpp"] * 5 + ["light.py"] * 3 + ["examples/paths_only.cpp", "Light.java"]
    for count in (50, 500):
        for student, name in zip(range(count), itertools.cycle(mix)):
            comment = "#" if name.endswith(".py") else "//"
            text = f"{(bench.folder / name).read_text()}{comment} {count} {student}\n"
            bench.write(f"class-{count}/student-{student}/{name.split('/')[-1]}", text)
        first, peak = bench.time_and_peak(f"tribunal validate class-{count}", status=1)
        row(str(count), f"{first:.0f} s", f"{peak:.0f} MiB")


def students(bench: Bench) -> None:
    """A Moodle zip of shell scripts, which cost nothing to build. Every source differs, and a third are wrong."""
    problems = {"p1": 2, "p2": 3, "p3": 4}
    for (problem, factor), case in itertools.product(problems.items(), range(10)):
        bench.write(f"{problem}/problem.toml", "")
        bench.write(f"{problem}/cases/{case or 'sample'}.in", f"{case}\n")
        bench.write(f"{problem}/cases/{case or 'sample'}.out", f"{case * factor}\n")
    header("students, 3 problems of 10 cases", "time, with every report", "per student", "harness memory", "page")
    for count in (30, 100, 300):
        with zipfile.ZipFile(bench.folder / f"moodle-{count}.zip", "w") as export:
            for student, (problem, factor) in itertools.product(range(count), problems.items()):
                slip = " + n / 5" if (student + factor) % 3 == 0 else ""
                text = f"read n\necho $((n * {factor}{slip})) # {count} {student}\n"
                export.writestr(f"Student {student}_{1000 + student}_assignsubmission_file/{problem}.sh", text)
        reports = " ".join(f"--report grades-{count}.{ending}" for ending in ("json", "csv", "xml", "html"))
        words = f"tribunal grade moodle-{count}.zip --problem {' '.join(problems)} {reports} --feedback back-{count}"
        seconds, peak = bench.time_and_peak(words, status=1)
        page = (bench.folder / f"grades-{count}.html").stat().st_size / 2**20
        row(str(count), f"{seconds:.1f} s", ms(seconds / count), f"{peak:.0f} MiB", f"{page:.1f} MiB")


def answerless(bench: Bench) -> None:
    """The reference's answers are kept from one student to the next."""
    header("20 cases of 20 MB without answers", "time", "harness memory")
    bench.write("count/problem.toml", 'reference = "count.sh"\n')
    bench.write("count/count.sh", "wc -l\n")
    for case in range(20):
        bench.write(f"count/cases/{case}.in", "123456789\n" * (2_000_000 + case))
    for student in range(3):
        bench.write(f"counters/student-{student}/count.sh", f"wc -l # {student}\n")
    for command in ("grade", "validate"):
        seconds, peak = bench.time_and_peak(f"tribunal {command} counters --problem count")
        row(f"`{command}` of 3 students", ms(seconds), f"{peak:.0f} MiB")
