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
    "tests": ("Tests", ",.0f"),
    "shd": ("SHD", ""),
    "f1": ("F1", ".3f"),
}


def table(results: Results) -> Iterator[str]:
    figures = [run for runs in results.values() for run in runs.values()]
    keys = [key for key in COLUMNS if any(run.get(key) is not None for run in figures)]
    yield row(["Workload", "Contender", *(COLUMNS[key][0] for key in keys)])
    yield "|---|---|" + "--:|" * len(keys)
    for workload, runs in results.items():
        for i, (contender, run) in enumerate(runs.items()):
            cells = ["" if run.get(k) is None else format(run[k], COLUMNS[k][1]) for k in keys]
            failed = [run.get("failure"), *[""] * (len(keys) - 1)]
            yield row(["" if i else workload, contender, *(failed if failed[0] else cells)])
    yield from (f"\n{line}" for line in _totals(results))


def row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _totals(results: Results) -> Iterator[str]:
    contenders = list(next(iter(results.values())))
    peers = [contender for contender in contenders if not contender.startswith("sepset")]
    groups = {"the fastest peer": peers} if len(peers) > 1 else {}
    for title, some in (groups | {peer: [peer] for peer in peers}).items():
        if ratios := dict(_ratios(results, some)):
            each = ", ".join(f"{workload} {ratio:.1f}" for workload, ratio in ratios.items())
            mean = geometric_mean(ratios.values())
            yield f"Times faster than {title}: {each}; geometric mean {mean:.1f}."
    for workload, runs in results.items():
        ours = runs[contenders[0]]
        for floor in (run for run in runs.values() if run.get("is_floor") and "whole" in ours):
            ratio = ours["whole"] / floor["whole"]
            yield f"On {workload} the whole command takes {ratio:.2f} times as long as reading."
    distances = {c: [runs[c].get("shd") for runs in results.values()] for c in contenders}
    if sums := [f"{c} {sum(filter(None, d))}" for c, d in distances.items() if None not in d]:
        yield f"Sum of SHD: {', '.join(sums)}."


def _ratios(results: Results, peers: list[str]) -> Iterator[tuple[str, float]]:
    for workload, runs in results.items():
        ours = next(iter(runs.values()))
        times = [runs[peer]["learn"] for peer in peers if "learn" in runs[peer]]
        if times and "learn" in ours:
            yield workload, min(times) / ours["learn"]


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
