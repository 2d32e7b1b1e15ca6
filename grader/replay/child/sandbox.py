"""Confines the calling process for good, with Linux's Landlock and seccomp. Needs no privilege."""

import ctypes
import os
import signal
import site
import struct
import sys
import sysconfig
from functools import cache
from pathlib import Path

import grader
from grader.lessons.source import SOURCE
from grader.replay.child.syscalls import compiled_filter

# The same numbers on every processor that Python runs on.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_SET_PDEATHSIG, _SET_SECCOMP, _SET_NO_NEW_PRIVS, _FILTER_MODE = 1, 22, 38, 2
_WRITE_FILE, _READ_FILE, _READ_DIR, _REMOVE_DIR, _REMOVE_FILE = (1 << bit for bit in range(1, 6))
_MAKE_DIR, _MAKE_FILE, _MOVE, _TRUNCATE = (1 << bit for bit in (7, 8, 13, 14))
_RIGHTS_KNOWN = {1: 13, 2: 14}
"""How many file rights each early version of Landlock knows. We use 15."""

_READ = _READ_FILE | _READ_DIR
_OWN = _READ | _WRITE_FILE | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_FILE | _MOVE | _TRUNCATE


def missing() -> str | None:
    """Why this computer has no sandbox, as a catalogue key."""
    if sys.platform != "linux" or not hasattr(os, "fork"):
        return "classroom.sandbox.not-linux"
    try:
        _landlock_version()
    except OSError:
        return "classroom.sandbox.no-landlock"
    try:
        compiled_filter()
    except OSError:
        return "classroom.sandbox.no-seccomp"
    return None


@cache
def readable_folders() -> list[Path]:
    """Python and its libraries. Not all of `sys.path`, which may hold the instructor's files."""
    folders: set[str | Path] = {
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
        *site.getsitepackages(),
        *(entry for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")),
        *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/share/zoneinfo"),
        Path(sys.base_prefix, "lib"),
        Path(grader.__file__).parent,
    }
    return sorted({Path(folder).resolve() for folder in folders if Path(folder).is_dir()})


@cache
def read_rights() -> dict[str | Path, int]:
    """All in those folders but the lessons' sources, which hold the solutions.

    Landlock can only grant, so on the way down to them each other entry gets a rule of its own.
    """
    rights: dict[str | Path, int] = {}
    pending, hidden = readable_folders().copy(), SOURCE.resolve()
    while pending:
        path = pending.pop()
        if path in hidden.parents:
            rights[path] = _READ_DIR
            pending += (each for each in path.iterdir() if not each.is_symlink())
        elif path != hidden:
            rights[path] = _READ if path.is_dir() else _READ_FILE
    return rights


def confine(scratch: str) -> None:
    """Call it before any thread starts. `scratch` is the one folder that stays writable."""
    _prctl(_SET_PDEATHSIG, signal.SIGKILL)
    _prctl(_SET_NO_NEW_PRIVS, 1)
    known = (1 << _RIGHTS_KNOWN.get(_landlock_version(), 15)) - 1
    ruleset = _syscall(_CREATE_RULESET, struct.pack("Q", known), 8, 0)
    own = {scratch: _OWN, os.devnull: _READ_FILE | _WRITE_FILE, "/dev/urandom": _READ_FILE}
    for path, allowed in [*read_rights().items(), *own.items()]:
        descriptor = os.open(path, os.O_PATH)
        _syscall(_ADD_RULE, ruleset, 1, struct.pack("=Qi", allowed & known, descriptor), 0)
        os.close(descriptor)
    _syscall(_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
    program = ctypes.create_string_buffer(compiled_filter())
    header = struct.pack("HP", len(compiled_filter()) // 8, ctypes.addressof(program))
    _prctl(_SET_SECCOMP, _FILTER_MODE, header)


def _landlock_version() -> int:
    return _syscall(_CREATE_RULESET, 0, 0, 1)


def _syscall(*arguments: int | bytes) -> int:
    return _call("syscall", arguments)


def _prctl(*arguments: int | bytes) -> None:
    _call("prctl", (*arguments, 0, 0, 0))


def _call(function: str, arguments: tuple[int | bytes, ...]) -> int:
    wide = (ctypes.c_long(a) if isinstance(a, int) else a for a in arguments)
    result: int = getattr(_c_library(), function)(*wide)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


@cache
def _c_library() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)
