"""The commands that learn Markov networks."""

from typing import Any

import click

import sepset
from sepset_cli import options as opt
from sepset_cli.output import run_learner

init = opt.file("--init", "Start from this graph's edges.", "GRAPH")
evaluate = opt.file("--evaluate", "Score these held-out rows.")


@click.command("mn-l1")
@opt.data
@opt.choice("--penalty", "block l1 l2", "By factor, by feature, or dense.  [default: block]")
@opt.choice("--likelihood", "pseudo exact", "[default: pseudo; exact if all is continuous]")
@opt.number("--order", int, "K", "The most variables in a feature.  [default: 2]")
@click.option("--lambda", "lambda_", type=float, metavar="X", help="The penalty's strength.")
@opt.choice("--select", "ebic bic cv", "How to choose it instead.  [default: ebic]")
@opt.file("--validation", "Or choose it by these held-out rows.")
@opt.file("--plot", "Draw the path and the chosen point: .png, .svg or .pdf.")
@opt.bundle(init, evaluate)
@opt.flag("--pac", "Report the penalty and the sample size of the PAC bound.")
@opt.number("--epsilon", float, "E", "Its loss of log-likelihood.  [default: 0.1]")
@opt.number("--delta", float, "P", "Its chance of failure.  [default: 0.05]")
@opt.number("--bound", float, "B", "Its limit on the weights' L1 norm.  [default: 10]")
@opt.learner
def mn_l1(**options: Any) -> None:
    """Markov network, by an L1 penalty on one joint model.

    Columns may be categorical, continuous or both. An edge's width shows its strength; blue is
    positive and orange negative. DATA is a CSV file, or - for standard input.

    \b
    Example:
      sepset mn-l1 sample_data/garden.csv -o garden.dot -o garden.json
    """
    run_learner(sepset.mn_l1, options)
