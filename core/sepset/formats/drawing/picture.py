"""Pictures, drawn by Graphviz."""

import re
import shutil
import subprocess

from sepset.base.errors import InputError

DOTS_PER_INCH = 144  # sharp on a high-resolution screen
_PDF_DATE = re.compile(rb"/CreationDate \([^)]*\)")


def graphviz_found() -> bool:
    return shutil.which("dot") is not None


def require_graphviz() -> None:
    if not graphviz_found():
        raise InputError(
            "A picture needs Graphviz, and `dot` is not on the PATH. Install it "
            "(apt install graphviz, brew install graphviz), or write a .dot file."
        )


def draw(dot: str, format: str) -> bytes:
    require_graphviz()
    command = ["dot", f"-T{format}"]
    if format == "png":
        command.append(f"-Gdpi={DOTS_PER_INCH}")
    done = subprocess.run(command, input=dot.encode(), capture_output=True)
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip()
        raise InputError(f"Graphviz could not draw the graph ({reason}). Write a .dot file.")
    if format == "pdf":  # the same graph gives the same bytes; blanks keep the file's offsets right
        return _PDF_DATE.sub(lambda date: b" " * len(date[0]), done.stdout)
    return done.stdout
