"""Writing files whole or not at all, and streams in place."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from sepset.base.errors import InputError
from sepset.base.files import FilePath
from sepset.base.signals import signals_deferred
from sepset.base.streams import descriptor_of, identity, is_stream

_Path = TypeVar("_Path", bound=FilePath)


@dataclass
class _Draft:
    """A hidden file beside its target, which the system can then rename in one step."""

    file: Path
    target: Path
    is_complete: bool = False


_open_drafts: ContextVar[list[_Draft]] = ContextVar("open_drafts")


def require_writable(
    path: FilePath, inputs: Iterable[object] = (), outputs: Iterable[FilePath] = ()
) -> None:
    """Refuse a destination now, so that a long run is not lost to it later.

    It must not be one of the run's `inputs` or other `outputs`, under any name.
    """
    with _failure_explained(path):
        _require_access(path)
        file = identity(Path(path))
        is_input = file is not None and any(file == identity(source) for source in inputs)
        if is_input or any(_would_replace(path, other) for other in outputs):
            raise InputError(f"{path} is also an input or another output. Pick a new name.")


def _require_access(path: FilePath) -> None:
    target = Path(path)
    descriptor = descriptor_of(path)
    with suppress(FileNotFoundError):
        target.stat()  # fails on a loop of links, or a name that is too long
    if target.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder. Name a file.")
    if descriptor is not None:
        if not target.exists() or _is_read_only(descriptor):
            raise InputError(f"Cannot write {path}: it is closed to writing. Name a file.")
    elif not is_stream(path) and not os.access(target.resolve().parent, os.W_OK):
        raise InputError(f"Cannot write {path}: its folder is missing or read-only. Pick another.")


def _is_read_only(descriptor: int) -> bool:
    import fcntl

    return fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY


def _would_replace(first: FilePath, second: FilePath) -> bool:
    """Two outputs may share a stream, where one follows the other, but not a file."""
    if is_stream(first) and is_stream(second):
        return False
    return os.path.realpath(first) == os.path.realpath(second)


@contextmanager
def writing_together() -> Iterator[None]:
    """The files that sepset writes in this block appear at its end, or on an error not at all."""
    if _open_drafts.get(None) is not None:  # the outer block decides
        yield
        return
    drafts: list[_Draft] = []
    token = _open_drafts.set(drafts)
    try:
        yield
        with signals_deferred():
            for draft in drafts:
                if draft.is_complete:
                    _publish(draft)
    finally:
        _open_drafts.reset(token)
        for draft in drafts:
            with suppress(OSError):  # it was published, or could not be made
                draft.file.unlink()


def _publish(draft: _Draft) -> None:
    with _failure_explained(draft.target):
        if draft.target.exists():
            draft.file.chmod(draft.target.stat().st_mode)
        draft.file.replace(draft.target)


def write_files(contents: Mapping[_Path, bytes]) -> None:
    """Write several files: all of them, or on an error none."""
    for path in contents:
        require_writable(path)
    with writing_together():
        for path in sorted(contents, key=is_stream):  # last, since they cannot be taken back
            with atomic_writer(path) as stream:
                stream.write(contents[path])


@contextmanager
def atomic_writer(path: FilePath) -> Iterator[BinaryIO]:
    """A stream whose content replaces the file only if the block ends without an error.

    A pipe, a device or an open stream such as `/dev/stderr` gets the content as it comes.
    """
    require_writable(path)
    if is_stream(path):
        descriptor = descriptor_of(path)  # to open it by name would empty the file behind it
        with _opened(Path(path) if descriptor is None else descriptor, path) as stream:
            yield stream
        return
    target = Path(path).resolve()
    file = target.with_name(f".sepset-{os.urandom(6).hex()}.tmp")
    with writing_together():
        draft = _Draft(file, target)
        _open_drafts.get().append(draft)
        with _opened(file, path) as stream:
            yield stream
        draft.is_complete = True


@contextmanager
def _opened(file: Path | int, destination: FilePath) -> Iterator[BinaryIO]:
    """After an error the buffer is dropped: to flush it could wait for ever on a full pipe."""
    with _OutputFile(file, destination) as raw:
        stream = io.BufferedWriter(raw)
        yield stream
        stream.flush()


class _OutputFile(io.FileIO):
    """Explains its own errors, so that those of the code that writes to it pass unchanged."""

    def __init__(self, file: Path | int, destination: FilePath) -> None:
        self._destination = destination
        with _failure_explained(destination):
            super().__init__(file, "wb", closefd=isinstance(file, Path))

    def write(self, content: Any) -> int:
        with _failure_explained(self._destination):
            try:
                return super().write(content)
            except BrokenPipeError:  # its reader has what it wanted; the other outputs go on
                return len(content)


@contextmanager
def _failure_explained(path: FilePath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Pick another place.") from None
