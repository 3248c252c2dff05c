"""The commands that learn Markov networks."""

from typing import Any

import click

import sepset
from sepset_cli import options as opt
from sepset_cli.output import run_learner

strength = click.option(
    "--lambda", "lambda_", type=float, metavar="X", help="The penalty's strength."
)
init = opt.file("--init", "Start from this graph's edges.", "GRAPH")
evaluate = opt.file("--evaluate", "Score these held-out rows.")


@opt.command("mn-l1")
@opt.data
@opt.choice("--penalty", "block l1 l2", "By factor, by feature, or dense.  [default: block]")
@opt.choice("--likelihood", "pseudo exact", "[default: pseudo; exact if all is continuous]")
@opt.number("--order", int, "K", "The most variables in a feature.  [default: 2]")
@strength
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


@opt.command("mn-greedy")
@opt.data
@opt.choice("--score", "likelihood bic laplace map", "What the search raises.  [default: bic]")
@opt.choice("--penalty", "block l1 l2", "The prior of --score map.  [default: as the space]")
@strength
@opt.choice("--space", "graph factor feature", "What comes and goes.  [default: factor]")
@opt.number("--order", int, "K", "The most variables in a feature.  [default: 3; graph 6]")
@opt.number("--max-treewidth", int, "K", "Keep inference, and so the likelihood, exact.")
@opt.choice("--likelihood", "pseudo exact", "[default: exact if the model stays small]")
@opt.number("--steps", int, "N", "The most steps. 0 only fits and scores --init.")
@opt.number("--min-gain", float, "X", "The least gain in score that counts.  [default: 0.01]")
@opt.number("--tabu", int, "N", "Steps to go on without such a gain.  [default: 5]")
@opt.number("--restarts", int, "N", "Searches from a random part of the best.  [default: 0]")
@opt.bundle(init, evaluate, opt.learner)
def mn_greedy(**options: Any) -> None:
    """Markov network, by adding and removing features on a score.

    With --max-treewidth the result is a tractable model with a true likelihood. DATA is a CSV file
    of categorical columns, or - for standard input.

    \b
    Example:
      sepset mn-greedy sample_data/garden.csv --max-treewidth 2 -o garden.json
    """
    run_learner(sepset.mn_greedy, options)


@opt.command("mn-indep")
@opt.choice("--method", "blanket pairwise bounded-degree", "What is given.  [default: blanket]")
@opt.number("--max-degree", int, "D", "For bounded-degree: the most neighbours of a node.")
@opt.bundle(opt.optional_data, opt.source, opt.depth, opt.learner)
def mn_indep(**options: Any) -> None:
    """Markov network, from independence tests.

    It gives the graph alone, without weights. DATA is a CSV file, or - for standard input.

    \b
    Example:
      sepset mn-indep sample_data/garden.csv --explain Rain,Sprinkler
    """
    run_learner(sepset.mn_indep, options)
