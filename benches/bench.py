"""What the benchmarks share: a scratch folder, timing, and the shell loop that is the baseline."""

import json
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / "benches" / "programs"
EXAMPLES = ROOT / "examples" / "princesses"
RELEASE = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release"
CORES = len(os.sched_getaffinity(0))
JUDGE_CXX = "g++ -O2 -static -std=gnu++17"
JUDGE_JAVA = "java -Xss512m -Dfile.encoding=UTF-8 -XX:+UseSerialGC"

SHELL_LOOP = """
end=$((${{EPOCHREALTIME/./}} + {micros})); i={first}
mkfifo pipe$$
# They would be taken for cases beside the sources.
trap 'rm -f pipe$$ in$$ out$$ ans$$' EXIT
while ((${{EPOCHREALTIME/./}} < end)); do
  {generator} $i > in$$
  {judging} || exit 1
  ((i += 1))
done
echo $((i - {first}))
"""


@dataclass
class Bench:
    folder: Path
    seconds: float
    # Further correct solutions of the built-in problem.
    solutions: list[Path]

    def command(self, words: str) -> list[str]:
        command = shlex.split(words)
        return [str(RELEASE / "tribunal"), *command[1:]] if command[0] == "tribunal" else command

    def environment(self) -> dict[str, str]:
        """Short, since an unconfined run inherits all of it and a confined one does not."""
        kept = {name: value for name, value in os.environ.items() if name.endswith(("PATH", "HOME", "ROOT", "LANG"))}
        return {**kept, "TRIBUNAL_CACHE": str(self.folder / "cache"), "TRIBUNAL_NO_PRECOMPILE": "1"}

    def run(self, words: str, status: int = 0) -> str:
        done = subprocess.run(
            self.command(words), cwd=self.folder, env=self.environment(), capture_output=True, text=True, check=False
        )
        if done.returncode != status:
            raise SystemExit(f"{words} exited with {done.returncode}\n{done.stdout}{done.stderr}")
        return done.stdout

    def report(self, words: str) -> Any:
        return json.loads(self.run(f"{words} --json"))

    def time(self, words: str, repeats: int = 5, status: int = 0) -> float:
        """The median of the whole command's seconds, after one run that fills the caches."""
        times = []
        for _ in range(repeats + 1):
            # `export` overwrites nothing.
            shutil.rmtree(self.folder / "package", ignore_errors=True)
            times.append(seconds_of(lambda: self.run(words, status)))
        return statistics.median(times[1:])

    def time_and_peak(self, words: str, status: int = 0) -> tuple[float, float]:
        """One run's seconds, and the harness's own peak resident MiB."""
        began, peak = time.perf_counter(), 0
        with subprocess.Popen(
            self.command(words), cwd=self.folder, env=self.environment(), stdout=subprocess.DEVNULL
        ) as process:
            while process.poll() is None:
                found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
                peak = int(found[1]) if found else peak
                time.sleep(0.005)
        if process.returncode != status:
            raise SystemExit(f"{words} exited with {process.returncode}")
        return time.perf_counter() - began, peak / 1024

    def time_to_line(self, words: str, start: str) -> tuple[float, float]:
        """The seconds until a command prints a line with this start, and until it ends."""
        began = time.perf_counter()
        with subprocess.Popen(
            self.command(words), cwd=self.folder, env=self.environment(), stdout=subprocess.PIPE, text=True
        ) as process:
            shown = [time.perf_counter() for line in process.stdout or [] if line.startswith(start)]
        if not shown:
            raise SystemExit(f"{words} printed no {start}")
        return shown[0] - began, time.perf_counter() - began

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def copy_programs(self) -> None:
        table = ", ".join(map(str, connected_sets()))
        for program in PROGRAMS.glob("*.*"):
            self.write(program.name, re.sub(r"(SETS.* = &?[{\[])0", rf"\g<1>{table}", program.read_text()))
        shutil.copytree(PROGRAMS / "sum", self.folder / "sum")
        shutil.copytree(EXAMPLES, self.folder / "examples")

    def shell_rate(self, generator: str, judging: str) -> float:
        """Inputs per second, with one loop on each core."""
        micros = int(self.seconds / 2 * 1e6)
        scripts = [
            SHELL_LOOP.format(micros=micros, first=1 + core * 10**7, generator=generator, judging=judging)
            for core in range(CORES)
        ]
        began = time.perf_counter()
        loops = [subprocess.Popen(["bash", "-c", text], cwd=self.folder, stdout=subprocess.PIPE) for text in scripts]
        return sum(int(loop.communicate()[0]) for loop in loops) / (time.perf_counter() - began)

    def stress_rate(self, words: str) -> float:
        """Inputs per second of the whole command, once its builds are cached."""
        self.run(f"tribunal stress {words} --runs 3")
        began = time.perf_counter()
        report = self.report(f"tribunal stress {words} --for {self.seconds}")
        return float(report["runs"]) / (time.perf_counter() - began)


def bare_command(bench: Bench, source: str) -> str:
    """Builds a solution with the judge's flags, and gives the command that the shell loop runs."""
    path = Path(source)
    quoted, product = shlex.quote(source), f"bare-{path.stem}-{path.suffix[1:]}"
    if path.suffix == ".py":
        return f"{sys.executable} {quoted}"
    if path.suffix == ".js":
        return f"node {quoted}"
    if path.suffix == ".java":
        bench.run(f"javac -encoding UTF-8 -d {product} {quoted}")
        return f"{JUDGE_JAVA} -cp {product} {path.stem}"
    compiler = {".rs": "rustc -O", ".go": "go build", ".c": "gcc -O2 -static"}.get(path.suffix, JUDGE_CXX)
    bench.run(f"{compiler} -o {product} {quoted}")
    return f"./{product}"


def diffing(solution: str, reference: str, checker: str = "diff -qZ") -> str:
    """What the shell loop does with each input."""
    return f"{solution} < in$$ > out$$; {reference} < in$$ > ans$$; {checker} out$$ ans$$"


def seconds_of(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def connected_sets() -> list[int]:
    def neighbours(group: int) -> list[int]:
        steps = ((1, 0), (-1, 0), (0, 1), (0, -1))
        places = ((at // 5 + dr, at % 5 + dc) for at in range(25) if group >> at & 1 for dr, dc in steps)
        return [1 << (r * 5 + c) for r, c in places if 0 <= r < 5 and 0 <= c < 5]

    groups = {1 << at for at in range(25)}
    for _ in range(6):
        groups = {group | cell for group in groups for cell in neighbours(group) if not group & cell}
    return sorted(groups)


def header(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)
