"""The commands that learn Bayesian networks."""

from typing import Any

import sepset
from sepset_cli import options as opt
from sepset_cli.running import run_learner


@opt.learner_command
def sgs(**options: Any) -> None:
    """Bayesian network, by testing all subsets (few variables).

    Each pair is tested given every subset of the other variables, small sets first, until one
    separates it. DATA is a CSV file, or - for standard input.

    \b
    Example:
      sepset sgs --statements sample_data/statements.txt
    """
    run_learner(sepset.sgs, options)


@opt.learner_command
def pc(**options: Any) -> None:
    """Bayesian network, by thinning out the complete graph.

    Each pair is tested given subsets of its ends' neighbours. An edge without an arrowhead is one
    whose direction the data cannot tell. DATA is a CSV file, or - for standard input.

    \b
    Example:
      sepset pc sample_data/garden.csv -o garden.dot -o garden.json
    """
    run_learner(sepset.pc, options)


@opt.learner_command
def bottomup(**options: Any) -> None:
    """Bayesian network, by adding the strongest edges first.

    It starts with no edges, joins the pair whose weakest association is strongest until all others
    are separated, and then removes edges as pc does. DATA is a CSV file, or - for standard input.

    \b
    Example:
      sepset bottomup sample_data/garden.csv -f json
    """
    run_learner(sepset.bottomup, options)


@opt.learner_command
def fci(**options: Any) -> None:
    """Causal graph that allows for hidden common causes.

    An arrowhead at B says that B does not cause the other end, a tail that it does, and a circle
    that the data cannot tell. DATA is a CSV file, or - for standard input.

    \b
    Example:
      sepset fci --oracle sample_data/confounded.dot --hide Stress
    """
    run_learner(sepset.fci, options)


@opt.learner_command
def hybrid(**options: Any) -> None:
    """Bayesian network, by a score: the most accurate.

    Each node gets a few candidate parents, the best graph within them is searched for, and the
    candidates are renewed from that graph. DATA is a CSV file, or - for standard input.

    \b
    Example:
      sepset hybrid sample_data/garden.csv -o garden.dot -o garden.bif
    """
    run_learner(sepset.hybrid, options)


@opt.learner_command
def k2(**options: Any) -> None:
    """Bayesian network, by a score, when the causal order is known.

    Each node takes, one by one, the earlier nodes that raise its score most. DATA is a CSV file,
    or - for standard input.

    \b
    Example:
      sepset k2 sample_data/garden.csv --max-parents 2 --dag
    """
    run_learner(sepset.k2, options)
