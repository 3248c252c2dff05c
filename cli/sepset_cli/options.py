"""Option bundles, declared once. Defaults and checks live in the library."""

from collections.abc import Callable, Sequence
from typing import Any

import click

import sepset

Decorator = Callable[[Any], Any]

FILE = click.Path(allow_dash=True, readable=False)
_TITLES: dict[click.Parameter, str] = {}


class Command(click.Command):
    """Its help lists its own options first, and then the shared ones under their titles."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                sections.setdefault(_TITLES.get(option, "Options"), []).append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records, col_max=24)


def command(name: str | None = None) -> Callable[[Callable[..., None]], click.Command]:
    return click.command(name, cls=Command)


def titled(title: str, *decorators: Decorator) -> Decorator:
    def apply(function: Any) -> Any:
        before = len(getattr(function, "__click_params__", ()))
        function = bundle(*decorators)(function)
        _TITLES.update(dict.fromkeys(function.__click_params__[before:], title))
        return function

    return apply


def bundle(*decorators: Decorator) -> Decorator:
    def apply(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Only the options that the user gave."""
    return {k: v for k, v in options.items() if v is not None and v is not False and v != ()}


def flag(name: str, help: str) -> Decorator:
    return click.option(name, is_flag=True, help=help)


def choice(name: str, choices: str, help: str) -> Decorator:
    return click.option(name, type=click.Choice(choices.split()), help=help)


def number(name: str, kind: type, metavar: str, help: str) -> Decorator:
    return click.option(name, type=kind, metavar=metavar, help=help)


def file(name: str, help: str, metavar: str = "FILE") -> Decorator:
    return click.option(name, type=FILE, metavar=metavar, help=help)


def names(name: str, help: str) -> Decorator:
    def join(_: click.Context, __: click.Parameter, lists: Sequence[str]) -> str | None:
        return ",".join(lists) or None

    return click.option(name, metavar="A,B", multiple=True, callback=join, help=help)


def repeated(name: str, help: str) -> Decorator:
    return click.option(name, metavar="A,B", multiple=True, help=f"{help} Repeatable.")


def output(formats: Sequence[str]) -> Decorator:
    return titled(
        "Output",
        click.option(
            "-f",
            "--format",
            type=click.Choice(formats),
            metavar="FORMAT",
            default=formats[0],
            help=f"Format of standard output: {', '.join(formats)}.  [default: {formats[0]}]",
        ),
        click.option(
            "-o",
            "--output",
            type=FILE,
            metavar="FILE",
            multiple=True,
            help="Write a file instead, in the format of its extension. Repeatable.",
        ),
        click.option("-q", "--quiet", is_flag=True, help="No summary and no progress."),
    )


table = titled(
    "Reading the table",
    names("--columns", "Use only these columns."),
    names("--exclude", "Leave out these columns."),
    names("--categorical", "Treat these columns as categorical."),
    names("--continuous", "Treat these columns as continuous."),
    flag("--no-header", "The first row is data; the names are X0, X1, ..."),
    click.option("--sep", metavar="CHAR", help="What separates cells.  [default: detected]"),
    click.option("--encoding", metavar="NAME", help="The file's encoding.  [default: detected]"),
    names("--na", "The marks of a missing cell."),
    flag("--fold-case", "Levels that differ only in case are one."),
    choice("--missing", "testwise drop refuse", "Rows with gaps.  [default: testwise]"),
    flag("--rank", "Replace skewed numbers by the normal scores of their ranks."),
)
source = titled(
    "Who answers independence questions",
    file("--statements", "Answer from a list of independence statements, in place of DATA."),
    file("--oracle", "Answer by separation in a known graph, in place of DATA.", "GRAPH"),
    names("--hide", "Nodes of the oracle that are not observed."),
    choice("--test", "auto g2 chi2 fisher-z mixed", "The independence test.  [default: auto]"),
    number("--alpha", float, "P", "Its level; lower gives fewer edges.  [default: 0.01]"),
    choice("--df", "adjusted classic", "Degrees of freedom of g2 and chi2.  [default: adjusted]"),
    file("--trace", "Write every test as a CSV row."),
)
depth = number("--max-depth", int, "K", "The largest conditioning set.")
seed = number("--seed", int, "N", "Seed of every random choice.  [default: 0]")
run = titled(
    "Running",
    number("--jobs", int, "N", "Cores to use.  [default: all]"),
    number("--time-limit", float, "S", "Stop after S seconds with the result so far; exit 3."),
    file("--report", "Write the report as JSON, with times."),
)
knowledge_file = file("--knowledge", "Tiers, and forbidden and required arrows, as for Tetrad.")
knowledge = titled(
    "What you know",
    knowledge_file,
    repeated("--forbid", "No edge A,B, or no arrow 'A->B'."),
    repeated("--require", "An edge A,B, or an arrow 'A->B'."),
    repeated("--tiers", "One tier, earliest first; no arrow leads back."),
)
questions = titled(
    "Why, and how sure",
    repeated("--explain", "Say why this edge is there or not, and why its direction."),
    number("--bootstrap", int, "N", "Give the consensus of N resamples, with frequencies."),
    number("--subsample", float, "F", "Draw this share of the rows, without replacement."),
    number("--threshold", float, "F", "The frequency that an edge needs.  [default: 0.5]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run the resamples on a Dask cluster."),
)
learner = bundle(table, knowledge, questions, titled("Running", seed), run, output(sepset.FORMATS))
data = click.argument("data", type=FILE)
optional_data = click.argument("data", type=FILE, required=False)
dag = flag("--dag", "Give one DAG of the pattern.")
colliders = choice(
    "--colliders",
    "max-p majority conservative first",
    "How colliders are decided.  [default: on data max-p, for fci majority; else first]",
)
pattern_learner = bundle(optional_data, source, depth, colliders, dag, learner)
