"""Runs the programs of adapter.json, of the testlib, CMS or Kattis convention, as one ICPC validator.

An output validator's arguments may start with these, and the rest go to the checker:

    --worth=POINTS     what the case is worth
    --score=share      less than full credit is accepted, with a score_multiplier.txt
    --score=points     every accepted output gets a score.txt
"""

import json
import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple, NoReturn

HERE = Path(__file__).absolute().parent
SETTINGS = json.loads((HERE / "adapter.json").read_text(encoding="utf-8"))
ACCEPTED, REJECTED, FAILED = 42, 43, 1
# An uncaught exception exits with a status that testlib reads as a rejection.
UNCAUGHT = [b"Traceback (most recent call last):", b'Exception in thread "', b"\nNode.js v", b"\ngoroutine "]


class Program(NamedTuple):
    role: str
    convention: str
    command: "list[str]"

    def run(self, args: "list[str]", given: "bytes | None") -> "subprocess.CompletedProcess[bytes]":
        command = [word.replace("{dir}", str(HERE)) for word in self.command] + args
        stdout = None if self.role == "interactor" else subprocess.PIPE
        # SIGPIPE stays ignored, so that an interactor outlives a submission that has ended.
        return subprocess.run(
            command, input=given, stdout=stdout, stderr=subprocess.PIPE, restore_signals=False, check=False
        )


class Credit(NamedTuple):
    amount: float
    is_share: bool


class Ruling(NamedTuple):
    status: int
    credit: "Credit | None" = None


def trimmed(text: bytes) -> bytes:
    return b"\n".join(line.rstrip() for line in text.rstrip().split(b"\n"))


def fail(cause: str) -> NoReturn:
    print(cause, file=sys.stderr)
    sys.exit(FAILED)


def read_credit(text: bytes, is_share: bool) -> Credit:
    amount = float(text.split()[0])
    if not math.isfinite(amount) or amount < 0 or (is_share and amount > 1):
        fail(f"the score {amount} is out of range")
    return Credit(amount, is_share)


def testlib_ruling(done: "subprocess.CompletedProcess[bytes]") -> Ruling:
    partial = re.search(rb"^partially correct \((.*?)\)", done.stderr, re.MULTILINE)
    points = partial or (re.search(rb"^points (.*)", done.stderr, re.MULTILINE) if done.returncode == 7 else None)
    if points and done.returncode >= 0:
        credit = read_credit(points[1], False)
        if SETTINGS["points_are_percent"]:
            credit = Credit(min(credit.amount / 100, 1), True)
        return Ruling(ACCEPTED, credit)
    if done.returncode in (1, 2, 4, 8) and not any(words in done.stderr for words in UNCAUGHT):
        return Ruling(REJECTED)
    return Ruling(ACCEPTED if done.returncode == 0 else FAILED)


def kattis_ruling(status: int, feedback: Path) -> Ruling:
    credit = None
    for name, is_share in [("score.txt", False), ("score_multiplier.txt", True)]:
        if (feedback / name).exists():
            credit = read_credit((feedback / name).read_bytes(), is_share) if status == ACCEPTED else None
            (feedback / name).unlink()
    return Ruling(status if status in (ACCEPTED, REJECTED) else FAILED, credit)


class Case:
    def __init__(self, args: "list[str]", scratch: Path) -> None:
        self.input, self.answer, self.feedback = (Path(arg).absolute() for arg in args[:3])
        self.output = scratch / "output"
        self.args = args[3:]
        self.worth = float(self.take_option("--worth=") or 0)
        self.score = self.take_option("--score=")
        if SETTINGS["trims"]:
            (scratch / "answer").write_bytes(trimmed(self.answer.read_bytes()))
            self.answer = scratch / "answer"

    def take_option(self, start: str) -> "str | None":
        return self.args.pop(0)[len(start) :] if self.args and self.args[0].startswith(start) else None

    def tell(self, message: bytes) -> None:
        if message:
            with (self.feedback / "judgemessage.txt").open("ab") as file:
                file.write(message)

    def ask(self, program: Program, output: Path) -> Ruling:
        is_checker = program.role == "checker"
        if program.convention == "kattis":
            args = [str(self.input), str(self.answer), f"{self.feedback}/", *self.args]
            done = program.run(args, output.read_bytes() if is_checker else None)
            sys.stderr.buffer.write(done.stderr)
            return kattis_ruling(done.returncode, self.feedback)
        files = [self.input, self.answer, output] if program.convention == "cms" else [self.input, output, self.answer]
        # Tools add flags of their own, which testlib would take for the name of a report.
        flags = [at for at, word in enumerate(self.args) if word in ("--testset", "--group")]
        group = [word for at in flags for word in self.args[at : at + 2]]
        done = program.run([*map(str, files), *group], b"") if is_checker else program.run([*map(str, files)], None)
        self.tell(done.stderr)
        if program.convention == "testlib":
            return testlib_ruling(done)
        return Ruling(ACCEPTED, read_credit(done.stdout, True)) if done.returncode == 0 else Ruling(FAILED)

    def share_of(self, credit: Credit, program: Program) -> float:
        """Where nothing says what the case is worth, the points that the checker gives the answer are full."""
        if credit.is_share:
            return credit.amount
        if self.worth > 0:
            return min(credit.amount / self.worth, 1)
        full = self.ask(program, self.answer).credit if program.role == "checker" else None
        return float(full is not None and credit.amount >= full.amount and credit.amount > 0)

    def judge(self, programs: "list[Program]") -> int:
        is_interactive = programs[0].role == "interactor"
        output = b"" if is_interactive else sys.stdin.buffer.read()
        self.output.write_bytes(trimmed(output) if SETTINGS["trims"] else output)
        share, points = 1.0, self.worth
        for program in programs:
            status, credit = self.ask(program, self.output)
            if status != ACCEPTED:
                return status
            if credit and (self.score or not SETTINGS["accepts_partial_credit"]):
                points = credit.amount * self.worth if credit.is_share else credit.amount
                share = min(share, 1 if self.score == "points" else self.share_of(credit, program))
        if (self.feedback / "nextpass.in").exists():
            return ACCEPTED
        if self.score == "points":
            (self.feedback / "score.txt").write_text(f"{points!r}\n")
        elif round(share, 9) < 1:
            if not self.score or (share == 0 and not SETTINGS["accepts_partial_credit"]):
                return REJECTED
            (self.feedback / "score_multiplier.txt").write_text(f"{share!r}\n")
        return ACCEPTED

    def compare(self) -> int:
        """Blanks that end a line or the output never count. Under same-width, a newline is as good as a space."""
        wanted, got = trimmed(self.answer.read_bytes()), trimmed(sys.stdin.buffer.read())
        if SETTINGS["comparison"] == "same-width":
            wanted, got = wanted.replace(b"\n", b" "), got.replace(b"\n", b" ")
        if wanted == got:
            return ACCEPTED
        same_tokens = wanted.split() == got.split()
        self.tell(b"the right tokens, spaced differently\n" if same_tokens else b"the output is not the answer\n")
        return REJECTED


def validate_input(validator: Program, args: "list[str]") -> int:
    done = validator.run(args, trimmed(sys.stdin.buffer.read()) + b"\n" if SETTINGS["trims"] else None)
    sys.stderr.buffer.write(done.stderr)
    return ACCEPTED if done.returncode == (ACCEPTED if validator.convention == "kattis" else 0) else REJECTED


def main() -> int:
    programs = [Program(**program) for program in SETTINGS["programs"]]
    if programs and programs[0].role == "validator":
        return validate_input(programs[0], sys.argv[1:])
    with tempfile.TemporaryDirectory(dir=sys.argv[3]) as scratch:
        case = Case(sys.argv[1:], Path(scratch).absolute())
        return case.judge(programs) if programs else case.compare()


if __name__ == "__main__":
    sys.exit(main())
