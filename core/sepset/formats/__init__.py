"""One module a file format. Each has `read(text)`, `write(result)` or both."""

import re
from importlib import import_module
from typing import TYPE_CHECKING, TypeAlias

from sepset.errors import InputError, require_choice
from sepset.files import FilePath, extension, label, read_text
from sepset.graph.graph import Graph

if TYPE_CHECKING:
    from sepset.result import Result

GraphLike: TypeAlias = "FilePath | Graph | Result"

FORMATS = ("dot", "json", "edges")
_BY_EXTENSION = {"dot": "dot", "gv": "dot", "json": "json", "csv": "edges"}

# A file is read by how it starts, so pipes and any extension work. The first match decides.
_SIGNATURES = {
    "json": r"\{",
    "dot": r"(strict\s+)?(di)?graph\b[^:\n]*?\s*\{",
    "bif": r"(network|variable)\b[^,\n]*?\s*\{",
    "edges": r'[^\n]*\b(from|source)"?\s*,',
}
_COMMENTS = re.compile(r"(?:\s|//[^\n]*|#[^\n]*|/\*.*?\*/)*", re.DOTALL)


def format_of(path: FilePath) -> str:
    """The format that a file's name asks for."""
    name = str(path).lower()
    for ending, format in _BY_EXTENSION.items():
        if name.endswith(f".{ending}"):
            return format
    endings = ", ".join(f".{ending}" for ending in _BY_EXTENSION)
    raise InputError(f"The name {label(path)} gives no format. End it in one of {endings}.")


def render(result: "Result", format: str) -> bytes:
    require_choice("format", format, FORMATS)
    text: str = import_module(f"{__name__}.{format}").write(result)
    return text.encode()


def load(source: GraphLike) -> "Result":
    """Read a saved graph, in any format that sepset knows, from a path or from `-`."""
    from sepset.result import Result

    if isinstance(source, Result):
        return source
    if isinstance(source, Graph):
        return Result(source)
    text = read_text(source)
    start = _COMMENTS.sub("", text, count=1)
    matches = (name for name, sign in _SIGNATURES.items() if re.match(sign, start, re.IGNORECASE))
    format = next(matches, _BY_EXTENSION.get(extension(source)))
    if format is None:
        known = ", ".join(_SIGNATURES)
        raise InputError(f"{label(source)} is not a graph file. Use one of these formats: {known}.")
    try:
        result: Result = import_module(f"{__name__}.{format}").read(text)
    except InputError as error:
        raise InputError(f"{label(source)}: {error}") from None
    return result
