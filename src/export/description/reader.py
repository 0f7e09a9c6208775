"""Reads an input strictly: single spaces between values, and a line feed after every line.

Each argument narrows a number, or a string's length, as in n=1..100.
"""

import math
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

TOKEN = re.compile(rb"[!-~]*")
LINE = re.compile(rb"[^\n]*")
INTEGER = re.compile(rb"0|-?[1-9][0-9]{0,18}")
DECIMAL = re.compile(rb"(?!-0\.0*$)-?(?:0|[1-9][0-9]{0,18})\.([0-9]{1,18})")
NARROWING = re.compile(r"(.+)=(-?[0-9/]+)\.\.(-?[0-9/]+)")
SMALL_PRIMES = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37]

data = sys.stdin.buffer.read()
at = 0


class Invalid(Exception):
    pass


def need(holds: object, rule: str) -> None:
    if not holds:
        raise Invalid(rule)


def token() -> bytes:
    global at
    if at > 0 and data[at - 1] != 10:
        need(data[at : at + 1] == b" ", "expected a space")
        at += 1
    found = TOKEN.match(data, at)
    if not found or not found[0]:
        raise Invalid("expected a value")
    at = found.end()
    return found[0]


def literal(word: str) -> None:
    need(token() == word.encode(), f"expected {word}")


def end_line() -> None:
    global at
    need(data[at : at + 1] == b"\n", "expected the end of the line")
    at += 1


def line_goes_on() -> bool:
    return data[at : at + 1] not in (b"\n", b"")


def lines_go_on(last_line: str) -> bool:
    line = LINE.match(data, at)
    return at < len(data) and line is not None and (not last_line or line[0] != last_line.encode())


def exactly(count: int) -> range:
    need(count >= 0, "a length is negative")
    return range(1, count + 1)


def between(least: int, most: int, goes_on: "Callable[[], bool]") -> "Iterator[int]":
    count = 0
    while goes_on():
        count += 1
        need(count <= most, f"there are more than {most} elements")
        yield count
    need(count >= least, f"there are fewer than {least} elements")


def distinct_rounds(rounds: "Iterator[int] | range") -> "Iterator[int]":
    seen = set()
    for place in rounds:
        start = at
        yield place
        need(data[start:at] not in seen, "a round repeats an earlier one")
        seen.add(data[start:at])


def code(word: str) -> int:
    """A character counts as its ASCII code, and a longer word as a number that no other has."""
    return int.from_bytes(word.encode(), "big")


class Name:
    """A value of the description. `values` are those of its array, string or column so far."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.value = self.length = self.width = 0
        self.text = b""
        found = [match for match in map(NARROWING.fullmatch, sys.argv[1:]) if match and match[1] == name]
        self.ranges = [(Fraction(match[2]), Fraction(match[3])) for match in found]
        self.start()

    def start(self) -> None:
        self.values: list[int] = []
        self.texts: list[bytes] = []
        self.known: dict[str, int] = {}
        self.counts: Counter[int] = Counter()

    def take(self, value: int) -> None:
        self.value = value
        self.values.append(value)

    def keep_in_ranges(self, value: int, decimals: int = 0) -> None:
        for low, high in self.ranges:
            need(low <= Fraction(value, 10**decimals) <= high, f"{self.name} is outside its group's {low}..{high}")

    def number(self, low: int, high: int, decimals: int = 0) -> None:
        """With decimals, the bounds and the value are scaled to whole numbers."""
        text = token()
        found = (DECIMAL if decimals else INTEGER).fullmatch(text)
        if not found or (decimals and len(found[1]) != decimals):
            raise Invalid(f"expected a number with {decimals} decimals for {self.name}")
        self.take(int(text.replace(b".", b"")))
        if not low <= self.value <= high:
            raise Invalid(f"{self.name} is {text.decode()}, which is outside its range")
        self.keep_in_ranges(self.value, decimals)

    def word(self, *words: str) -> None:
        text = token().decode()
        need(text in words, f"expected one of {' '.join(words)} for {self.name}")
        self.take(code(text))

    def string(self, least: int, most: "int | None", alphabet: str, once: str = "") -> "Iterator[int]":
        """Takes its characters one by one, and gives the place of each."""
        is_empty = least == 0 if most is None else not line_goes_on()
        self.text = b"" if is_empty else token()
        self.length = self.width = len(self.text)
        need(least <= self.length <= (least if most is None else most), f"{self.name} has a wrong length")
        need(set(self.text) <= letters(alphabet) | letters(once), f"{self.name} has a wrong character")
        if most is not None:
            self.keep_in_ranges(self.length)
        self.texts.append(self.text)
        for place, letter in enumerate(self.text, 1):
            self.take(letter)
            yield place

    def at(self, row: int, column: "int | None" = None) -> int:
        place = row if column is None else (row - 1) * self.width + column
        is_inside = 1 <= place <= len(self.values) and (column is None or 1 <= column <= self.width)
        need(is_inside, f"a rule looks outside {self.name}")
        return self.values[place - 1]

    def all(self, aggregate: "Callable[[list[int]], int]") -> int:
        if aggregate.__name__ not in self.known:
            need(self.values or aggregate is sum, f"{self.name} is empty")
            self.known[aggregate.__name__] = aggregate(self.values)
        return self.known[aggregate.__name__]

    def count(self, value: int) -> int:
        self.counts = self.counts or Counter(self.values)
        return self.counts[value]

    def contains(self, low: int, high: int, least: int, most: float) -> bool:
        if least > 0:
            return all(least <= self.count(value) <= most for value in range(low, high + 1))
        return all(self.count(value) <= most for value in self.values if low <= value <= high)

    def is_symmetric(self) -> bool:
        side = range(1, self.length + 1)
        return len(self.values) == self.length**2 and all(self.at(i, j) == self.at(j, i) for i in side for j in side)


ALPHABETS: "dict[str, set[int]]" = {}


def letters(alphabet: str) -> "set[int]":
    """A dash makes a range only between two digits or two letters of one case."""
    if alphabet not in ALPHABETS:
        parts = re.findall(r"[0-9]-[0-9]|[a-z]-[a-z]|[A-Z]-[A-Z]|.", alphabet)
        ALPHABETS[alphabet] = {letter for part in parts for letter in range(ord(part[0]), ord(part[-1]) + 1)}
    return ALPHABETS[alphabet]


def are_distinct(values: "Sequence[object]") -> bool:
    return len(set(values)) == len(values)


def are_sorted(values: "Sequence[int]") -> bool:
    return list(values) == sorted(values)


def matches(text: bytes, pattern: str) -> bool:
    return re.fullmatch(pattern.encode(), text) is not None


def is_balanced(text: bytes, pairs: str) -> bool:
    awaited = []
    for place in map(pairs.find, text.decode()):
        if place % 2 == 0:
            awaited.append(place + 1)
        elif place > 0 and (not awaited or awaited.pop() != place):
            return False
    return not awaited


class Edges:
    def __init__(self, vertices: int, starts: Name, ends: Name) -> None:
        self.vertices = vertices
        self.all = [(starts.values[place], end) for place, end in enumerate(ends.values)]

    def are_loopless(self) -> bool:
        return all(u != v for u, v in self.all)

    def are_simple(self, is_directed: bool) -> bool:
        return are_distinct(self.all if is_directed else [(min(edge), max(edge)) for edge in self.all])

    def greatest_degree(self) -> int:
        return max(Counter(end for edge in self.all for end in edge).values(), default=0)

    def are_connected(self) -> bool:
        leaders: dict[int, int] = {}

        def leader(vertex: int) -> int:
            while vertex in leaders:
                leaders[vertex] = leaders.get(leaders[vertex], leaders[vertex])
                vertex = leaders[vertex]
            return vertex

        for u, v in self.all:
            u, v = leader(u), leader(v)
            if u != v:
                leaders[u] = v
        return self.vertices - len(leaders) <= 1

    def are_acyclic(self) -> bool:
        entering = Counter(v for _, v in self.all)
        leaving: dict[int, list[int]] = {}
        for u, v in self.all:
            leaving.setdefault(u, []).append(v)
        free = [u for u in leaving if not entering[u]]
        while free:
            for v in leaving.get(free.pop(), []):
                entering[v] -= 1
                if not entering[v]:
                    free.append(v)
        return not any(entering.values())


def divide(a: int, b: int) -> int:
    """Rounds toward zero."""
    need(b != 0, "a rule divides by zero")
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def remainder(a: int, b: int) -> int:
    return a - divide(a, b) * b


def power(a: int, b: int) -> int:
    need(b >= 0 and (abs(a) <= 1 or b < 128), "a rule overflows")
    return int(a**b)


def gcd(a: int, b: int) -> int:
    return math.gcd(a, b)


def prime(n: int) -> bool:
    """Miller-Rabin, which these bases make exact for 64 bits."""
    if n < 2 or any(n % base == 0 for base in SMALL_PRIMES):
        return n in SMALL_PRIMES
    twos = ((n - 1) & (1 - n)).bit_length() - 1
    return all(
        pow(base, (n - 1) >> twos, n) == 1 or any(pow(base, (n - 1) >> less, n) == n - 1 for less in range(1, twos + 1))
        for base in SMALL_PRIMES
    )


def validate(read: "Callable[[], None]") -> None:
    try:
        read()
        need(at == len(data), "expected the end of the input")
    except Invalid as fault:
        line = data.count(b"\n", 0, at) + 1
        print(f"line {line}: {fault}", file=sys.stderr)
        sys.exit(43)
    sys.exit(42)
