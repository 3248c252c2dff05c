"""A chart of the penalty path: the score and the number of edges, with the chosen point."""

import io
from importlib.util import find_spec

from sepset.base.errors import InputError
from sepset.base.files import FilePath, extension
from sepset.formats.drawing.picture import DOTS_PER_INCH
from sepset.results.reports import Report

_SCORES = {
    "ebic": "EBIC",
    "bic": "BIC",
    "cv": "cross-validated loss",
    "validation": "held-out loss",
}


def require_plottable(path: FilePath) -> None:
    if extension(path) not in ("png", "svg", "pdf"):
        raise InputError(f"--plot cannot write {path}. End its name in .png, .svg or .pdf.")
    if find_spec("matplotlib") is None:
        raise InputError("--plot needs matplotlib. Run: pip install matplotlib")


def plot_path(report: Report, path: FilePath) -> bytes:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 4.8), layout="constrained")
    above, below = figure.subplots(2, sharex=True)
    penalties = [point["lambda"] for point in report["path"]]
    scores = [point["score"] for point in report["path"]]
    edges = [point["edges"] for point in report["path"]]
    for axes, values, label in (above, scores, _SCORES[report["select"]]), (below, edges, "edges"):
        axes.plot(penalties, values, "o-", ms=3, color="#334155")
        axes.axvline(report["lambda"], color="#c2410c", linestyle="--")
        axes.set_ylabel(label)
        axes.spines[["top", "right"]].set_visible(False)
    below.set(xscale="log", xlabel="lambda")
    below.invert_xaxis()
    above.set_title(f"Chosen: lambda = {report['lambda']:.3g}", color="#c2410c", loc="left")
    content = io.BytesIO()
    figure.savefig(content, format=extension(path), dpi=DOTS_PER_INCH)
    return content.getvalue()
