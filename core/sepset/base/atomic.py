"""Writing files whole or not at all."""

import io
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from sepset.base.errors import InputError
from sepset.base.files import FilePath

_Path = TypeVar("_Path", bound=FilePath)


def require_writable(path: FilePath) -> None:
    """Refuse a destination now, so that a long run is not lost to it later."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder. Name a file.")
    if not target.exists() and not os.access(target.resolve().parent, os.W_OK):
        raise InputError(f"Cannot write {path}: its folder is missing or read-only. Pick another.")


def write_files(contents: Mapping[_Path, bytes]) -> None:
    """Write several files: all of them, or on an error none."""
    with ExitStack() as stack:
        for path, content in contents.items():
            stream = stack.enter_context(atomic_writer(path))
            stream.write(content)
            stream.flush()


@contextmanager
def atomic_writer(path: FilePath) -> Iterator[BinaryIO]:
    """A stream whose content replaces the file only if the block ends without an error.

    It goes to a draft beside the file, which the system then renames in one step.
    """
    require_writable(path)
    if Path(path).exists() and not Path(path).is_file():  # a pipe or device cannot be replaced
        with io.BufferedWriter(_OutputFile(Path(path), path)) as stream:
            yield stream
        return
    target = Path(path).resolve()
    draft = target.with_name(f".sepset-{os.urandom(6).hex()}.tmp")
    try:
        with io.BufferedWriter(_OutputFile(draft, path)) as stream:
            yield stream
        with _failure_explained(path):
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


class _OutputFile(io.FileIO):
    """Explains its own errors, so that those of the code that writes to it pass unchanged."""

    def __init__(self, file: Path, destination: FilePath) -> None:
        self._destination = destination
        with _failure_explained(destination):
            super().__init__(file, "wb")

    def write(self, content: Any) -> int:
        with _failure_explained(self._destination):
            return super().write(content)


@contextmanager
def _failure_explained(path: FilePath) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Pick another place.") from None
