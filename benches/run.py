#!/usr/bin/env python3
"""Builds tribunal and prints its benchmarks as Markdown tables. Run it on an idle machine."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import commands
import search
from bench import CORES, ROOT, Bench

USUAL = [
    search.stress,
    search.modes,
    search.overhead,
    search.many,
    commands.waits,
    commands.edit_to_counterexample,
    commands.cold,
    commands.every_command,
    commands.descriptions,
    commands.large,
]
LONG = [search.exhaustive, commands.folders, commands.students, commands.answerless]


def main() -> None:
    sections = {section.__name__: section for section in USUAL + LONG}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=sections, default=[section.__name__ for section in USUAL])
    parser.add_argument("--seconds", type=float, default=10, help="how long each stress run lasts")
    parser.add_argument("--solutions", nargs="+", type=Path, default=[], help="more solutions of the built-in problem")
    options = parser.parse_args()
    subprocess.run(["cargo", "build", "--release", "--locked", "--quiet"], cwd=ROOT, check=True)
    print(f"{CORES} cores")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options.seconds, [path.resolve() for path in options.solutions])
        bench.copy_programs()
        for name in options.only:
            sections[name](bench)


if __name__ == "__main__":
    main()
