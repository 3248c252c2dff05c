"""The commands around the learners."""

from collections.abc import Iterator
from typing import Any

import click

import sepset
from sepset_cli import options as opt
from sepset_cli.output import Destination, by_extension, check_formats, check_paths, emit, run_query

text_or_json = opt.output(["text", "json"])


@opt.command()
@click.argument("words", nargs=-1, type=opt.FILE, metavar="[DATA] X Y")
@opt.names("--given", "The variables to condition on.")
@opt.bundle(opt.source, opt.table, text_or_json)
def test(words: tuple[str, ...], **options: Any) -> None:
    """Test whether X is independent of Y given others.

    \b
    Example:
      sepset test sample_data/garden.csv Rain Slippery --given WetGrass
    """
    if len(words) != (2 if options["statements"] or options["oracle"] else 3):
        raise click.UsageError("Give DATA X Y, or X Y with --statements or --oracle.")
    *data, x, y = words

    def ask(data: str | None = None, **options: Any) -> dict[str, Any]:
        return sepset.test(data, x, y, **options)

    run_query(ask, _test_text, options | {"data": data[0] if data else None})


def _test_text(answer: dict[str, Any]) -> Iterator[str]:
    if answer["source"] != "table":
        yield f"{answer['statement']} {'holds' if answer['independent'] else 'does not hold'}"
        return
    verdict = "no dependence found" if answer["independent"] else "dependent"
    yield f"{answer['statement']}: {verdict} at alpha {answer['alpha']:g}"
    p = f"= {answer['p']:.6g}" if answer["p"] else "< 1e-300"
    yield f"{answer['test']} = {answer['statistic']:.6g}, df = {answer['df']}, p {p}"


@opt.command()
@click.argument("model", type=opt.FILE, required=False)
@click.option("-n", "--rows", type=int, metavar="N", help="Rows to draw.  [default: 1000]")
@opt.number("--nodes", int, "N", "Draw a random DAG of N nodes, in place of MODEL.")
@opt.number("--degree", float, "D", "Its mean number of neighbours.  [default: 3]")
@opt.choice("--kind", "categorical gaussian", "Random parameters.  [default: categorical]")
@opt.number("--levels", int, "K", "Levels of each categorical variable.  [default: 3]")
@opt.names("--hide", "Leave these columns out. They stay in the true graph.")
@opt.seed
@opt.file("--truth", "Also write the true graph.", "GRAPH")
@click.option("-o", "--output", type=opt.FILE, metavar="FILE", help="Write a .csv file instead.")
def simulate(output: str | None, truth: str | None, **options: Any) -> None:
    """Draw a table from a model, a graph or a random DAG.

    MODEL is a BIF file, a Markov network's JSON, or a graph, which gets random parameters.

    \b
    Example:
      sepset simulate --nodes 20 --kind gaussian --rows 500 --truth truth.dot -o data.csv
    """
    output = None if output == "-" else output
    check_paths([path for path in (output, truth) if path], filter(None, [options["model"]]))
    if output:
        by_extension({".csv": "csv", ".txt": "csv"})(output)
    check_formats([sepset.format_of(truth)] if truth else [])
    sample = sepset.simulate(**opt.given(options))
    rows = sample.to_csv().encode()
    files = {truth: sample.truth.render(sepset.format_of(truth))} if truth else {}
    sepset.write_files(files | ({output: rows} if output else {}))
    emit(b"" if output else rows)


@opt.command()
@click.argument("graph", type=opt.FILE)
@click.argument("truth", type=opt.FILE)
@text_or_json
def compare(**options: Any) -> None:
    """Score a graph against the true one.

    A DAG is compared as its pattern, since data cannot tell the DAGs of one pattern apart. A PAG
    is compared with the truth's PAG, for which the nodes that it lacks are hidden.

    \b
    Example:
      sepset pc sample_data/garden.csv | sepset compare - sample_data/garden.dot
    """
    run_query(sepset.compare, _comparison_text, options)


def _comparison_text(scores: dict[str, Any]) -> Iterator[str]:
    yield "SHD {shd}: {missing} missing, {extra} extra, {misoriented} misoriented".format(**scores)
    for part in "adjacencies", "arrowheads":
        figures = (f"{k} {'-' if v is None else format(v, '.3f')}" for k, v in scores[part].items())
        yield f"{part:<12} {'  '.join(figures)}"
    if hidden := scores.get("hidden"):
        yield f"{'hidden':<12} {', '.join(hidden)}"


@opt.command()
@click.argument("graph", type=opt.FILE)
@opt.dag
@opt.flag("--pattern", "Give the pattern of the DAG.")
@opt.flag("--moral", "Give the moral graph: parents joined, and no arrows.")
@opt.output(sepset.FORMATS)
def convert(**options: Any) -> None:
    """Write a saved graph in another format, or draw it.

    GRAPH is a file in any format but a picture, or - for standard input.

    \b
    Example:
      sepset convert sample_data/garden.dot --pattern -f tetrad
    """
    destination = Destination.take(options)
    result = sepset.convert(**opt.given(options))
    destination.deliver(result.render, result.report)
