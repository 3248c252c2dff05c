"""One module a file format. Each has `read(text)`, `write(result)` or both."""

import re
from importlib import import_module
from typing import TYPE_CHECKING, TypeAlias

from sepset.base.errors import InputError, require_choice
from sepset.base.files import FilePath, extension, label, read_text
from sepset.formats.drawing.picture import PICTURES, draw
from sepset.graph.graph import KINDS, Graph

if TYPE_CHECKING:
    from sepset.results.result import Result

GraphLike: TypeAlias = "FilePath | Graph | Result"

_BY_EXTENSION = {  # the first that fits decides
    "dot": "dot",
    "gv": "dot",
    "json": "json",
    "adj.csv": "matrix",
    "matrix.csv": "matrix",
    "csv": "edges",
    "graphml": "graphml",
    "txt": "tetrad",
    "dagitty": "dagitty",
    "bnlearn": "bnlearn",
    "bif": "bif",
    **{picture: picture for picture in PICTURES},
}
FORMATS = tuple(dict.fromkeys(_BY_EXTENSION.values()))

# A file is read by how it starts, so pipes and any extension work. The first match decides.
_SIGNATURES = {
    "json": r"\{",
    "dagitty": r"((p?dag|[mp]ag)(\s+\w+)?|graph dagitty)\s*\{",
    "dot": r"(strict\s+)?(di)?graph\b[^:\n]*?\s*\{",
    "bif": r"(network|variable)\b[^,\n]*?\s*\{",
    "graphml": r"(<[?!][^>]*>\s*)*<graphml\b",
    "bnlearn": r'"?\[',
    "tetrad": r"(?s:.*\n)?Graph Nodes:",
    "matrix": (
        rf'"?({"|".join(KINDS)})"?[,;\t]'  # the kind in the corner
        r'|(?!from,to,type\b)([^,;\t\n]*[,;\t] *)?"?(?P<first>[^",;\t\n]+)"?[,;\t ].*\n'
        r'"?(?P=first)"?[,;\t ]+0?[,;\t .]'  # the first column's name heads the first row
        r"|(?!.*\b(from|source)\b).*\n0[-+.\de,;\t ]*\r?\n"  # rows without names
    ),
    "edges": r'[,;\s]*.*\b(from|source)"?[,;\t ]',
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
    if format in PICTURES:
        return draw(result.to_dot(), format)
    text: str = import_module(f"{__name__}.{format}").write(result)
    return text.encode()


def load(source: GraphLike) -> "Result":
    """Read a saved graph, in any format that sepset knows, from a path or from `-`."""
    from sepset.results.result import Result

    if isinstance(source, Result):
        return source
    if isinstance(source, Graph):
        return Result(source)
    if extension(source) in PICTURES:
        raise InputError(f"{label(source)} is a picture. Save the graph as .json too, and use it.")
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
