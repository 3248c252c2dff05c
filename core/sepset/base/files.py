"""Reading and writing files, the same way for every format."""

import codecs
import io
import os
import re
import sys
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, BinaryIO, TypeAlias, TypeGuard, TypeVar

from sepset.base.errors import InputError
from sepset.base.memory import require_memory

FilePath: TypeAlias = str | os.PathLike[str]
Readable: TypeAlias = FilePath | IO[str] | IO[bytes]
"""A path, `-` for standard input, or an open file, which is read to its end and left open."""

_Path = TypeVar("_Path", bound=FilePath)
_COMPRESSED = re.compile(rb"\x1f\x8b|BZh[1-9][1\x17]|\xfd7zXZ|\x28\xb5\x2f\xfd|PK\x03\x04")


def is_readable(source: object) -> TypeGuard[Readable]:
    return isinstance(source, str | os.PathLike) or callable(getattr(source, "read", None))


def label(source: Readable) -> str:
    """How messages refer to a file."""
    if not is_readable(source):
        raise TypeError(f"A file must be a path or an open file, not {type(source).__name__}.")
    if isinstance(source, str | os.PathLike):
        return "standard input" if source == "-" else os.fspath(source)
    name = getattr(source, "name", None)
    return name if isinstance(name, str) and name else "the open file"


def extension(source: Readable) -> str:
    """The extension that gives a file's format: `bif` for `asia.bif.gz`."""
    file = Path(label(source).lower())
    compressed = file.suffix in (".gz", ".bz2", ".xz", ".zip")
    return (Path(file.stem) if compressed else file).suffix[1:]


def read_text(path: Readable) -> str:
    """A file's text. Accents are composed, so that a name is the same in every file."""
    return unicodedata.normalize("NFC", read_utf8(path)[0].decode())


def read_utf8(path: Readable, encoding: str | None = None, fix: str = "") -> tuple[bytes, str]:
    """A file's text as UTF-8, and the encoding that it had. `fix` is a way out for messages."""
    content, file = read_bytes(path), label(path)
    advice = f"Save it as UTF-8 text{fix}."
    if encoding is None and content.isascii() and b"\0" not in content:
        encoding = "utf-8"  # nothing to detect or convert
    else:
        require_memory(6 * len(content), f"Decoding {file}", "Use a part of it.")
        if not (encoding := encoding or _detect_encoding(content)):
            raise InputError(f"{file} is not text in UTF-8, UTF-16 or Windows-1252. {advice}")
        try:
            content = content.decode(encoding).encode().removeprefix(codecs.BOM_UTF8)
        except LookupError:
            raise InputError(f"--encoding cannot be {encoding!r}. Try utf-8 or cp1252.") from None
        except UnicodeError:
            raise InputError(f"{file} is not {encoding} text. {advice}") from None
        if (position := content.find(b"\0")) >= 0:
            line = content.count(b"\n", 0, position) + 1
            raise InputError(f"{file}, line {line}: a NUL byte, which is not text. {advice}")
    content = content.removesuffix(b"\x1a")  # the end-of-file mark of DOS tools
    if not content or content.isspace():
        raise InputError(f"{file} is empty. Check the step that wrote it.")
    return content, codecs.lookup(encoding).name


def _detect_encoding(content: bytes) -> str | None:
    from charset_normalizer import from_bytes

    # Almost any bytes are valid UTF-16, but real UTF-16 has a zero in every ASCII character.
    head = content[:4096]
    wide = head.count(0) > len(head) / 16
    allowed = ["utf_16", "utf_16_le", "utf_16_be"] if wide else ["utf_8", "cp1252"]
    matches = from_bytes(content, cp_isolation=allowed, threshold=1e9, preemptive_behaviour=False)
    # Its measure of chaos is made for prose. Bytes that are valid UTF-8 are not so by chance.
    plausible = [match.encoding for match in matches if match.chaos < 1]
    return "utf_8" if any(m.encoding == "utf_8" for m in matches) else next(iter(plausible), None)


def read_bytes(path: Readable) -> bytes:
    """The content of a file, or of standard input for `-`, decompressed."""
    file = label(path)
    try:
        if not isinstance(path, str | os.PathLike):
            content = path.read()
            raw = content.encode() if isinstance(content, str) else content
        elif path == "-":
            raw = _drain(sys.stdin.buffer, file)
        else:
            require_memory(2 * Path(path).stat().st_size, f"Reading {file}", "Use a part of it.")
            with Path(path).open("rb") as stream:
                raw = stream.read() if Path(path).is_file() else _drain(stream, file)
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Check the path.") from None
    return _decompress(raw, file) if _COMPRESSED.match(raw) else raw


def _decompress(raw: bytes, file: str) -> bytes:
    from zipfile import ZipFile

    from xopen import xopen

    try:
        if not raw.startswith(b"PK"):
            with xopen(io.BytesIO(raw), "rb", threads=0) as stream:
                return _drain(stream, file)
        archive = ZipFile(io.BytesIO(raw))
        names = [name for name in archive.namelist() if not re.search("/$|^__MACOSX/", name)]
        if {"[Content_Types].xml", "mimetype"} & set(names):
            raise InputError(f"{file} is a workbook. Save its sheet as CSV.")
        if len(names) != 1:
            raise InputError(f"{file} holds {len(names)} files. Unzip it, and name one of them.")
        with archive.open(names[0]) as member:
            return _drain(member, file)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each of xopen's optional back ends has its own error type
        raise InputError(f"{file} is damaged ({error}). Compress it again.") from None


def _drain(stream: IO[bytes], file: str) -> bytes:
    """All of a stream whose size is unknown, refused as soon as it outgrows the memory."""
    content = io.BytesIO()
    while block := stream.read(2**24):
        content.write(block)
        require_memory(2 * content.tell(), f"Reading {file}", "Use a part of it.")
    return content.getvalue()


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
