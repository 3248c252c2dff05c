"""The benchmark's figures as Markdown tables, and as a chart."""

from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from measure import Figures

Results = dict[str, dict[str, Figures]]  # by workload, and then by contender

COLUMNS = {
    "learn": ("Learning, s", ".3g"),
    "whole": ("Whole, s", ".3g"),
    "memory": ("Peak, MB", ",.0f"),
    "tests": ("Tests", ","),
    "shd": ("SHD", ""),
    "f1": ("F1", ".3f"),
}


def table(results: Results) -> Iterator[str]:
    figures = [run for runs in results.values() for run in runs.values()]
    keys = [key for key in COLUMNS if any(run.get(key) is not None for run in figures)]
    yield _row(["Workload", "Contender", *(COLUMNS[key][0] for key in keys)])
    yield "|---|---|" + "--:|" * len(keys)
    for workload, runs in results.items():
        for i, (contender, run) in enumerate(runs.items()):
            cells = ["" if run.get(k) is None else format(run[k], COLUMNS[k][1]) for k in keys]
            failed = [run.get("failure"), *[""] * (len(keys) - 1)]
            yield _row(["" if i else workload, contender, *(failed if failed[0] else cells)])
    if ratios := dict(_ratios(results)):
        each = ", ".join(f"{workload} {ratio:.1f}" for workload, ratio in ratios.items())
        mean = geometric_mean(ratios.values())
        yield f"\nTimes faster than the fastest peer: {each}; geometric mean {mean:.1f}."


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _ratios(results: Results) -> Iterator[tuple[str, float]]:
    for workload, runs in results.items():
        ours = next(iter(runs.values()))
        peers = [r["learn"] for c, r in runs.items() if "learn" in r and not c.startswith("sepset")]
        if peers and "learn" in ours:
            yield workload, min(peers) / ours["learn"]


def chart(results: Results, path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3.8), layout="constrained")
    axes = figure.subplots()
    for contender, marker in zip(next(iter(results.values())), "osD^v", strict=False):
        times = [runs[contender].get("learn", float("nan")) for runs in results.values()]
        axes.plot(times, list(results), marker, label=contender.split()[0], markersize=8)
    axes.set(xscale="log", xlabel="Seconds of learning (no mark: crashed or ran out of time)")
    axes.invert_yaxis()
    axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=5, frameon=False)
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
