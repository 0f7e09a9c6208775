"""Runs one Python program many times, each from the state of a loaded interpreter.

Under the native host, which rewinds the interpreter, it takes SOURCE. Otherwise it
takes OUTPUT_LIMIT OUTPUT_FILE SOURCE, and forks for each call.

Every page that either side of a fork touches is copied or faulted in, so the code
that runs per call does as little as it can, and this file imports very little.
"""

from __future__ import annotations

import _thread
import atexit
import gc
import io
import os
import resource  # noqa: F401 - os.wait4 would import it after the freeze
import sys
import time
from _struct import Struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FunctionType, GeneratorType, ModuleType
    from typing import Any, NoReturn
else:
    FunctionType = type(lambda: None)
    GeneratorType = type(_ for _ in ())
    ModuleType = type(sys)

REQUESTS, REPLIES = 3, 4
ARGUMENTS_FILE = "/dev/tribunal-arguments"
EXITED, REFUSED, RERUN_COLD = 0, 1, 2
BATCH_HEADER = Struct("<II")
REPLY_HEADER = Struct("<IiIIQI")
FLUSH_INTERVAL_SECONDS = 0.01
CHUNK_BYTES = 1 << 16

# A program that picks this exit status by itself merely goes cold.
STARTS_PROCESS_STATUS = 213
FLUSH_FAILED_STATUS = 120
LARGEST_RECURSION_LIMIT = 2**31 - 1
IS_CPYTHON = sys.implementation.name == "cpython"

# Importing these reads no input, argument or file of the program's.
PRELOADABLE = """
    __future__ argparse array bisect cmath collections contextlib copy dataclasses
    datetime decimal enum fractions functools hashlib heapq itertools json math numbers
    more_itertools networkx numba numpy operator pathlib pprint queue random re scipy scipy.optimize
    scipy.signal scipy.sparse scipy.sparse.csgraph scipy.spatial scipy.special sortedcontainers
    statistics string struct textwrap threading traceback types typing
"""
# With these, a program can tell that a module was imported early.
SEES_IMPORTS = (b"collections.abc.", b"sys.modules", b"sys.path")
# With these, a program has work left at exit that only the interpreter can do.
NEEDS_TEARDOWN = (b"__del__", b"cffi", b"ctypes", b"freeze", b"weakref")
PROCESS_STARTERS = ("fork", "forkpty", "posix_spawn", "posix_spawnp", "system")
# Most runs leave no other types behind, and none of these has a finalizer.
PLAIN_TYPES = {dict, list, set, tuple, type(len), FunctionType, ModuleType, type(globals()["__loader__"])}

fork = os.fork
exit_now = os._exit
# One buffer for all batches, made early so that it is frozen with the rest of the host.
batch = io.BytesIO()


class RefusalError(Exception):
    """The program cannot be run warm."""


class Program:
    """The compiled source, with the interpreter made ready for it."""

    def __init__(self, path: str) -> None:
        started = time.process_time()
        with open(path, "rb") as file:
            source = file.read()
        try:
            code = compile(source, path, "exec", dont_inherit=True)
        except (SyntaxError, ValueError) as error:
            raise RefusalError("does not compile") from error
        folder = os.path.dirname(os.path.realpath(path))
        preload(source, folder)
        self.load_seconds = time.process_time() - started
        self.path = path
        self.generators = [sys.modules[name] for name in ("random", "numpy.random") if name in sys.modules]
        self.needs_teardown = not IS_CPYTHON or any(word in source for word in NEEDS_TEARDOWN)
        sys.path.insert(0, folder)
        # The limit is shared by all threads, and only the main one has host frames.
        # This test is wider than the one that keeps a threaded program from the native
        # host, since a false alarm there costs speed, and here only three frames.
        if IS_CPYTHON and b"thread" not in source.lower():
            hide_host_frames()
        if IS_CPYTHON and not self.needs_teardown:
            gc.freeze()
        # Unlike `exec`, a plain call takes one level of recursion in every version.
        self.body = FunctionType(code, replace_main_module(path))


def preload(source: bytes, folder: str) -> None:
    """Imports the well-known modules that are named on the source's import lines."""
    already_cold = set(sys.modules)
    if not any(word in source for word in SEES_IMPORTS):
        lines = b" ".join(line for line in source.splitlines() if b"import" in line)
        words = lines.translate(bytes.maketrans(b",.;:", b"    ")).split()
        for name in PRELOADABLE.split():
            if all(part in words for part in name.encode().split(b".")):
                try:
                    __import__(name)
                except ImportError:
                    continue  # The program will find that out itself.
    loaded = set(sys.modules) - already_cold | {"__future__", "_struct", "resource"}
    try:
        neighbours = {name.partition(".")[0] for name in os.listdir(folder)}
    except PermissionError:
        return  # The program cannot import from there either.
    if loaded & neighbours:
        raise RefusalError("sits beside a file named like a standard module")


def replace_main_module(path: str) -> dict[str, Any]:
    """Returns the program's globals, as they are before its first line runs."""
    host = globals()
    sys.modules["__main__"] = ModuleType("__main__")
    names = vars(sys.modules["__main__"])
    names.update({name: host[name] for name in host if name.startswith("__")})
    names.update(__doc__=None, __file__=os.path.abspath(path), __loader__=type(host["__loader__"])("__main__", path))
    return names


def forbid_processes() -> None:
    """Another process could outlive its call and write into the next one."""

    def refuse(*_arguments: object, **_options: object) -> NoReturn:
        exit_now(STARTS_PROCESS_STATUS)

    for name in PROCESS_STARTERS:
        if hasattr(os, name):
            setattr(os, name, refuse)
            setattr(sys.modules["posix"], name, refuse)
    spawner = sys.modules["_posixsubprocess"] = ModuleType("_posixsubprocess")
    vars(spawner).update(fork_exec=refuse)


def hide_host_frames() -> None:
    """Keeps the frames below the program from using up its recursion limit."""
    host_frames = 3  # this module, serve or be_rewound, and run
    set_limit = sys.setrecursionlimit
    visible = sys.getrecursionlimit()

    def setrecursionlimit(limit: int, /) -> None:
        nonlocal visible
        set_limit(limit)  # Raises whatever a cold run would.
        set_limit(min(limit + host_frames, LARGEST_RECURSION_LIMIT))
        visible = limit

    setrecursionlimit(visible)
    vars(sys).update(setrecursionlimit=setrecursionlimit, getrecursionlimit=lambda: visible)


def run(program: Program) -> NoReturn:
    """Runs the program once. An exception leaves the exit to the interpreter."""
    for generator in program.generators:
        generator.seed()
    try:
        program.body()
    except SystemExit as request:
        if not isinstance(request.code, (int, type(None))) or request.code:
            raise
    del program.body
    if not program.needs_teardown:
        exit_without_teardown()
        gc.unfreeze()
    raise SystemExit


def exit_without_teardown() -> None:
    """Takes those steps of a normal exit that can be seen, or returns if it cannot."""
    if _thread._count() and "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    try:
        atexit._run_exitfuncs()
    except BaseException:  # noqa: BLE001, S110 - Python 3.9 raises what an exit ignores
        pass
    if not flush_standard_streams():
        exit_now(FLUSH_FAILED_STATUS)
    if sys.stdout is not sys.__stdout__ or has_pending_finalizer():
        # The order of these steps decides which unclosed files lose their data.
        if gc.isenabled():
            gc.collect()
        sys.stdin, sys.stdout, sys.stderr = sys.__stdin__, sys.__stdout__, sys.__stderr__
        del sys.modules["__main__"]
        gc.collect()
        if has_pending_finalizer():
            return
        flush_standard_streams()
    exit_now(0)


def flush_standard_streams() -> bool:
    """Returns whether it succeeded."""
    stream = sys.stdout
    try:
        if stream is not None and not is_closed(stream):
            stream.flush()
        stream = sys.stderr
        if stream is not sys.__stderr__ and stream is not None and not is_closed(stream):
            stream.flush()
    except Exception:  # noqa: BLE001 - the stream may be the program's own
        return False
    return True


def is_closed(stream: Any) -> bool:
    try:
        return bool(stream.closed)
    except (AttributeError, ValueError):
        return False


def has_pending_finalizer() -> bool:
    """Looks at the program's objects only, since the host's are frozen."""
    objects = gc.get_objects()
    kinds = set(map(type, objects))
    if kinds <= PLAIN_TYPES:
        return False
    kinds = {kind for kind in kinds if hasattr(kind, "__del__")}
    return bool(kinds) and any(type(item) in kinds and finalizer_matters(item) for item in objects)


def finalizer_matters(item: object) -> bool:
    if isinstance(item, GeneratorType):
        return item.gi_frame is not None and item.gi_code.co_name != "<genexpr>"
    if type(item) is io.TextIOWrapper:
        return type(item.buffer) is not io.BufferedReader and not is_closed(item)
    return type(item) not in (io.BufferedReader, io.BytesIO, io.FileIO, io.StringIO)


def next_number() -> int:
    return int.from_bytes(batch.read(4), "little")


def next_bytes() -> bytes:
    return batch.read(next_number())


def read_request(length: int) -> bytes:
    """Ends the host once the harness has closed the pipe."""
    chunks = []
    while length:
        chunks.append(os.read(REQUESTS, length))
        if not chunks[-1]:
            exit_now(0)
        length -= len(chunks[-1])
    return b"".join(chunks)


def write_all(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data) :]


def create(name: bytes, content: bytes) -> None:
    os.makedirs(os.path.dirname(name) or b".", exist_ok=True)
    if not name.endswith(b"/"):
        with open(name, "wb") as file:
            file.write(content)


def empty(folder: str) -> None:
    for name in os.listdir(folder):
        path = os.path.join(folder, name)
        try:
            os.unlink(path)
        except IsADirectoryError:
            empty(path)
            os.rmdir(path)


def prepare(program: Program) -> int:
    """Puts the next call's arguments, files and streams in place, and returns our end of its stdout."""
    sys.argv = [program.path]
    for _ in range(next_number()):
        sys.argv.append(os.fsdecode(next_bytes()))
    for _ in range(next_number()):
        create(next_bytes(), next_bytes())
    data = next_bytes()
    if os.pwrite(0, data, 0) != len(data):
        raise OSError("the input is past the limit on file size")
    os.ftruncate(0, len(data))
    os.lseek(0, 0, os.SEEK_SET)
    ours, theirs = os.pipe()
    os.dup2(theirs, 1)
    os.close(theirs)
    return ours


def read_stdout(pipe: int, limit: int) -> bytes | None:
    """Reads until the child lets go of the pipe. Returns None if the output has reached the limit."""
    os.dup2(2, 1)  # Closes our copy, and keeps the number taken.
    chunks = []
    while limit > 0:
        chunk = os.read(pipe, CHUNK_BYTES)
        if not chunk:
            break
        chunks.append(chunk)
        limit -= len(chunk)
    os.close(pipe)
    return b"".join(chunks) if limit > 0 else None


def read_output_file(output_file: str, limit: int) -> bytes | None:
    """Returns None if the output has reached the limit."""
    if not os.path.isfile(output_file):
        return b""
    with open(output_file, "rb") as file:
        return file.read() if os.path.getsize(output_file) < limit else None


def collect(child: int, pipe: int, program: Program, output_file: str, limit: int) -> bytes:
    """Waits for a call to end, and returns its reply."""
    output = read_stdout(pipe, limit)
    _, status, usage = os.wait4(child, 0)
    code = os.WEXITSTATUS(status)
    if code == STARTS_PROCESS_STATUS:
        raise RefusalError("starts a process")
    if output_file and output is not None:
        output = read_output_file(output_file, limit)
    empty(".")
    kind = EXITED
    if output is None or os.WIFSIGNALED(status):
        kind, output = RERUN_COLD, b""
    micros, load_micros = int((usage.ru_utime + usage.ru_stime) * 1e6), int(program.load_seconds * 1e6)
    return REPLY_HEADER.pack(kind, code, micros, load_micros, usage.ru_maxrss, len(output)) + output


def serve(limit: int, output_file: str, path: str) -> NoReturn:
    """Answers calls until the harness hangs up."""
    forbid_processes()
    program = None
    replies = b""
    try:
        while True:
            count, length = BATCH_HEADER.unpack(read_request(BATCH_HEADER.size))
            batch.seek(0)
            batch.write(read_request(length))
            batch.truncate()
            batch.seek(0)
            program = program or Program(path)
            flush_at = time.monotonic() + FLUSH_INTERVAL_SECONDS
            for _ in range(count):
                pipe = prepare(program)
                child = fork()
                if child == 0:
                    os.closerange(REQUESTS, pipe + 1)
                    run(program)
                replies += collect(child, pipe, program, output_file, limit)
                if time.monotonic() >= flush_at:
                    write_all(REPLIES, replies)
                    replies = b""
                    flush_at = time.monotonic() + FLUSH_INTERVAL_SECONDS
            write_all(REPLIES, replies)
            replies = b""
    except RefusalError as refusal:
        reason = str(refusal).encode()
        refused = REPLY_HEADER.pack(REFUSED, 0, 0, 0, 0, len(reason)) + reason
        write_all(REPLIES, replies + refused)
        exit_now(0)


def be_rewound(path: str) -> NoReturn:
    """Each call begins where the arguments are opened, or later."""
    sys.dont_write_bytecode = True  # A confined program cannot, and the native host would refuse.
    program = Program(path)
    arguments = os.open(ARGUMENTS_FILE, os.O_RDONLY)
    sys.argv = [path, *map(os.fsdecode, os.read(arguments, os.fstat(arguments).st_size).split(b"\0")[:-1])]
    os.close(arguments)
    run(program)


if __name__ == "__main__":
    if sys.path[0] == os.path.dirname(os.path.realpath(__file__)):
        del sys.path[0]
    if len(sys.argv) == 2:
        be_rewound(sys.argv[1])
    serve(int(sys.argv[1]), sys.argv[2], sys.argv[3])
