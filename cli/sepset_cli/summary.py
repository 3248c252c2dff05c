"""The few lines on standard error that say what a learner did."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import sepset

_EDGE_WORDS = {"-->": "directed", "---": "undirected", "<->": "bidirected"}
_NOT_PHASES = ("total", "skipped", "by_depth", "sgs_worst_case")


def summary_lines(result: sepset.Result) -> Iterator[str]:
    report, graph = result.report, result.graph
    types = Counter(_EDGE_WORDS.get(edge.type, edge.type) for edge in graph.edges)
    kinds = ", ".join(f"{count:,} {word}" for word, count in sorted(types.items()))
    yield (
        f"{report['command']}: {len(graph.nodes):,} variables, {types.total():,} edges"
        + (f" ({kinds})" if len(types) > 1 else "")
    )
    for title, text in _details(report, len(graph.nodes)):
        yield f"  {title:<10} {text}"


def _details(report: dict[str, Any], variables: int) -> Iterator[tuple[str, str]]:
    if "test" in report:
        yield "data", f"{report['rows']:,} rows, {report['test']} at alpha {report['alpha']:g}"
        if (rows := report["rows_per_test"])["fewest"] < report["rows"]:
            yield (
                "missing",
                "a test had {mean:,} rows on average, {fewest:,} at least".format(**rows),
            )
    if "score_evaluations" in report:
        yield "data", f"{report['rows']:,} rows"
        rounds = f" in {report['rounds']} rounds" if "rounds" in report else ""
        yield "search", f"{report['score_evaluations']:,} score evaluations{rounds}"
        if measured := report["tests"]["total"]:
            yield "tests", f"{measured:,} associations measured to pick candidates"
        else:
            yield "tests", "0 (no candidates had to be picked)"
    elif "tests" in report:
        yield from _tests(report["tests"], variables)
    if "kkt_violation" in report:
        yield from _penalised_fit(report)
    if "refits" in report:
        yield "data", "{rows:,} rows, {likelihood} likelihood, {space} space".format(**report)
        width = f", treewidth at most {report['treewidth']}" if "treewidth" in report else ""
        yield "model", f"dimension {report['dimension']:,}{width}"
        counts = "{steps:,} steps, {candidates_scored:,} candidates scored, {refits:,} refits"
        yield "search", counts.format(**report)
    if "score" in report:
        price = report["score"].get("edge_penalty")
        less = f", after a penalty of {price:.3g} an edge" if price else ""
        yield "score", "{name} {value:,.2f}".format(**report["score"]) + less
    if bounds := report.get("bounds"):
        chances = "an error has a chance of {error_per_pair:.3g} for a pair, {error:.3g} for any"
        yield "at most", ("{tests:,} tests; " + chances).format(**bounds)
    if scores := report.get("evaluation"):
        exact = scores.get("log_likelihood_per_row")
        yield (
            "held out",
            f"pseudo-log-likelihood {scores['pll_per_variable']:.4f} a variable"
            + ("" if exact is None else f", log-likelihood {exact:.3f} a row"),
        )
    if "edges_added" in report:
        yield "edges", "{edges_added:,} added, then {edges_removed:,} removed".format(**report)
    if search := report.get("possible_dsep"):
        yield (
            "D-SEP",
            "{edges_searched:,} edges searched, {edges_removed:,} removed".format(**search),
        )
    if conflicts := report.get("conflicts"):
        example = "{} -> {} <- {}".format(*conflicts[0]["collider"])
        yield "conflicts", f"{len(conflicts)} weaker collider(s) gave way, such as {example}"
    if ambiguous := report.get("ambiguous_triples"):
        yield "ambiguous", f"{ambiguous} triple(s) may or may not be colliders"
    if drawn := report.get("bootstrap"):
        kept = f"the graph holds the edges of at least {drawn['threshold']:.0%} of them"
        yield "bootstrap", f"{drawn['resamples']:,} resamples; {kept}"
    yield "time", ", ".join(f"{step} {time:.3f} s" for step, time in report["seconds"].items())


def _tests(tests: dict[str, Any], variables: int) -> Iterator[tuple[str, str]]:
    hidden = (*_NOT_PHASES, "skeleton") if "adding" in tests else _NOT_PHASES
    phases = [f"{n:,} {k.replace('_', '-')}" for k, n in tests.items() if n and k not in hidden]
    yield "tests", f"{tests['total']:,}" + (f": {', '.join(phases)}" if phases else "")
    if tests["by_depth"]:
        yield "by depth", ", ".join(f"{depth}: {n:,}" for depth, n in enumerate(tests["by_depth"]))
    why = " (too few rows or no variation; they remove no edge)" if tests["skipped"] else ""
    yield "skipped", f"{tests['skipped']:,}{why}"
    if tests["skeleton"]:
        worst = variables * (variables - 1) // 2 * Decimal(2) ** (variables - 2)
        share = 100 * tests["skeleton"] / worst
        cost = f"C({variables},2)·2^{variables - 2} = {worst:{',' if worst < 10**12 else '.2g'}}"
        yield "SGS worst", f"{cost}; the skeleton took {share:.3g}% of that"


def _penalised_fit(report: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "data", "{rows:,} rows, {likelihood} likelihood, {penalty} penalty".format(**report)
    chosen = f", by {report['select']} among {len(report['path'])}" if "path" in report else ""
    yield "lambda", f"{report['lambda']:.4g}{chosen}" + "; weights refitted" * report["refitted"]
    yield (
        "optimum",
        "KKT violation {kkt_violation:g} over {features_checked} features".format(**report),
    )
    counts = "{rounds:,} rounds, {gradient_checks:,} gradient checks, {active_features:,} features"
    yield "solver", counts.format(**report)
    if pac := report.get("pac"):
        needs = "lambda {lambda:.3g}; {rows_needed:,} rows for epsilon {epsilon:g}, delta {delta:g}"
        yield "PAC", (needs + ", B {bound:g}").format(**pac)
        yield "", f"This holds for {pac['holds_for']}."
