"""Telling what is behind a path: a file, a pipe, or a stream that the shell opened for us."""

import os
import stat
from pathlib import Path
from typing import NamedTuple

_MOST_LINKS = 40  # Linux follows no more than this either


class Identity(NamedTuple):
    """The same for all the names, links and open streams of one file."""

    device: int
    inode: int
    is_pipe: bool


def descriptor_of(path: str | os.PathLike[str]) -> int | None:
    """The open stream that a path names: 1 for `/dev/stdout`, 63 for `/dev/fd/63`."""
    descriptors = os.path.realpath("/dev/fd")
    file = Path(path)
    for _ in range(_MOST_LINKS):
        if file.name.isdecimal() and os.path.realpath(file.parent) == descriptors:
            return int(file.name)
        try:
            file = file.parent / file.readlink()
        except OSError:  # not a link
            break
    return None


def is_stream(path: str | os.PathLike[str]) -> bool:
    """Whether a destination must be written in place, since it cannot be replaced."""
    file = Path(path)
    return descriptor_of(file) is not None or (file.exists() and not file.is_file())


def identity(source: object) -> Identity | None:
    """Of a path, `-` or an open file. None for all but the regular files and pipes that exist."""
    try:
        if isinstance(source, str | os.PathLike):
            status = os.fstat(0) if source == "-" else Path(source).stat()
        elif hasattr(type(source), "fileno"):
            status = os.fstat(source.fileno())  # type: ignore[attr-defined]
        else:
            return None
    except (OSError, ValueError, AttributeError):  # missing, closed, or only in memory
        return None
    is_pipe = stat.S_ISFIFO(status.st_mode)
    if is_pipe or stat.S_ISREG(status.st_mode):
        return Identity(status.st_dev, status.st_ino, is_pipe)
    return None


def is_same_stream(first: object, second: object) -> bool:
    """Whether reading one of two inputs would leave nothing for the other."""
    if isinstance(first, str) and isinstance(second, str) and first == second == "-":
        return True
    if first is second and hasattr(type(first), "read"):
        return True
    file = identity(first)
    return file is not None and file.is_pipe and file == identity(second)
