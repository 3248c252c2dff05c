"""Learning a Markov network by penalising its weights."""

from typing import Any

from sepset.api.inputs import Data
from sepset.api.job import Job
from sepset.api.learning import learn
from sepset.api.log_linear import context_of, initial_graph, read_held_out
from sepset.api.result import Result
from sepset.base.files import write_files
from sepset.formats.drawing.path_plot import plot_path, require_plottable
from sepset.learn.markov.l1.learner import learn_l1
from sepset.learn.markov.l1.pac import PacTarget
from sepset.learn.markov.options import L1Options


def mn_l1(data: Data, **options: Any) -> Result:
    """Learn a Markov network whose penalty sets most weights to zero.

    The options are the command's; `--lambda` is `lambda_`, since Python reserves the word.
    """
    settings = L1Options.of(options)
    if settings.plot is not None:
        require_plottable(settings.plot)
    result = learn("mn-l1", data, settings, _learn)
    if settings.plot is not None:
        write_files({settings.plot: plot_path(result.report, settings.plot)})
    return result


def _learn(job: Job[L1Options]) -> Result:
    options = job.options
    return learn_l1(
        job.table,
        context_of(job),
        penalty=options.penalty,
        order=options.order,
        likelihood=options.likelihood,
        strength=options.lambda_,
        criterion=options.criterion,
        validation=read_held_out(options.validation, job),
        evaluation=read_held_out(options.evaluate, job),
        init=initial_graph(job),
        pac=PacTarget(options.epsilon, options.delta, options.bound) if options.pac else None,
    )
