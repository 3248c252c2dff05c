"""The command group, and the one place where errors become exit statuses."""

import os
import sys
from typing import Any

import click

import sepset
from sepset_cli import check, inspect, markov, networks, tools

SECTIONS = {
    "Learn and check graphs": [
        networks.sgs,
        networks.pc,
        networks.bottomup,
        check.check_faithful,
        markov.mn_l1,
    ],
    "More learners": [
        networks.hybrid,
        networks.k2,
        networks.fci,
        markov.mn_greedy,
        markov.mn_indep,
    ],
    "Tools": [inspect.inspect, tools.test, tools.simulate, tools.compare, tools.convert],
}


class Refusal(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:<14}", c.get_short_help_str(70)) for c in commands])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except sepset.InputError as error:
            raise Refusal(str(error)) from None
        except MemoryError:
            raise Refusal("Out of memory. Use fewer --columns, or fewer rows.") from None
        except BrokenPipeError:  # the reader has what it wanted, as with `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(130)


@click.group(
    "sepset",
    cls=Commands,
    commands=[command for section in SECTIONS.values() for command in section],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="sepset")
def main() -> None:
    """Learn the structure of Bayesian and Markov networks from CSV data.

    \b
    Example:
      sepset pc sample_data/garden.csv | dot -Tsvg > garden.svg

    Exit status: 0 done, 1 a check answered no, 2 bad input, 3 stopped by --time-limit.
    """
