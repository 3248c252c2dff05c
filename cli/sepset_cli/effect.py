"""The command that estimates a total effect."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import click

import sepset
from sepset_cli import options as opt
from sepset_cli.process import REFUTED
from sepset_cli.running import run_query


@opt.command(
    click.Argument(["words"], nargs=-1, type=opt.INPUT, metavar="[DATA] X Y"),
    *opt.output_options(["text", "json"]),
    without=["data", "x", "y"],
)
def effect(words: tuple[str, ...], **options: Any) -> None:
    """How much would Y change if X were set, and what to adjust for.

    Without DATA it gives the adjustment set alone. If the graph does not identify the effect, it
    says why, and exits with 1.

    \b
    Example:
      sepset effect sample_data/garden.csv Sprinkler Slippery --graph sample_data/garden.dot
    """
    if len(words) not in (2, 3) or not options["graph"]:
        raise click.UsageError("Give DATA X Y, or only X Y, and --graph GRAPH.")
    data = words[0] if len(words) == 3 else None
    answer = run_query(partial(sepset.effect, data, *words[-2:]), _lines, options, [data])
    if not answer["identified"]:
        raise click.exceptions.Exit(REFUTED)


def _lines(answer: sepset.Effect) -> Iterator[str]:
    verdict = "identified" if answer["identified"] else "not identified"
    yield f"Total effect of {answer['x']} on {answer['y']}: {verdict}"
    yield from _case_lines(answer, answer["x"], answer["y"])
    for case in answer["possible"]:
        yield "If " + ", ".join(f"{a} -> {b}" for a, b in case["arrows"]) + ":"
        yield from _case_lines(case, answer["x"], answer["y"])
    yield answer["assumes"]


def _case_lines(case: Mapping[str, Any], x: str, y: str) -> Iterator[str]:
    if case["estimate"] == 0 and not case["contrasts"]:
        yield "  estimate   0"
    elif case["adjust"] is not None:
        yield f"  adjust for {', '.join(case['adjust']) or 'nothing'}"
    for contrast in case["contrasts"]:
        low, high = contrast["interval"]
        changed = y if contrast["outcome"] is None else f"P({y} = {contrast['outcome']})"
        levels = contrast["compared"]
        cause = f"{x} = {levels[1]} against {levels[0]}" if levels else f"each unit of {x}"
        interval = f"95% interval {low:.3g} to {high:.3g}"
        yield f"  estimate   {contrast['estimate']:+.3g} in {changed} for {cause} ({interval})"
    if "method" in case:
        yield f"  method     {case['method']}, on {case['rows']:,} rows"
    yield f"  why        {case['reason']}"
