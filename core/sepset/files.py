"""Reading and writing files, the same way for every format."""

import io
import lzma
import os
import sys
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, TypeVar

from sepset.errors import InputError

FilePath = str | os.PathLike[str]
_Path = TypeVar("_Path", bound=FilePath)


def label(path: FilePath) -> str:
    """How messages refer to a file."""
    return "standard input" if path == "-" else os.fspath(path)


def extension(path: FilePath) -> str:
    """The extension that gives a file's format: `bif` for `asia.bif.gz`."""
    file = Path(os.fspath(path).lower())
    return (Path(file.stem) if file.suffix in (".gz", ".bz2", ".xz") else file).suffix[1:]


def read_bytes(path: FilePath) -> bytes:
    """The content of a file, or of standard input for `-`, decompressed."""
    from xopen import xopen

    try:
        raw = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {label(path)}: {error.strerror}. Check the path.") from None
    try:
        with xopen(io.BytesIO(raw), "rb", threads=0) as stream:
            content = stream.read()
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{label(path)} is damaged ({error}). Compress it again.") from None
    if not content or content.isspace():
        raise InputError(f"{label(path)} is empty. Check the step that wrote it.")
    return content


def read_text(path: FilePath) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{label(path)} is not UTF-8 text. Save it as UTF-8.") from None


def require_writable(path: FilePath) -> None:
    """Refuse a destination now, so that a long run is not lost to it later."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder. Name a file.")
    if not target.exists() and not os.access(target.resolve().parent, os.W_OK):
        raise InputError(f"Cannot write {path}: its folder is missing or read-only. Pick another.")


@contextmanager
def atomic_writer(path: FilePath) -> Iterator[BinaryIO]:
    """A stream whose content replaces the file only if the block ends without an error."""
    require_writable(path)
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe or device: no replacing it
            with Path(path).open("wb") as stream:
                yield stream
            return
        target = Path(path).resolve()
        draft = target.with_name(f".sepset-{os.urandom(6).hex()}.tmp")
        try:
            with draft.open("wb") as stream:
                yield stream
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Pick another place.") from None


def write_files(contents: Mapping[_Path, bytes]) -> None:
    """Write several files: all of them, or on an error none."""
    with ExitStack() as stack:
        for path, content in contents.items():
            stream = stack.enter_context(atomic_writer(path))
            stream.write(content)
            stream.flush()
