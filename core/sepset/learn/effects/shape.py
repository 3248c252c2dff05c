"""Whether a table's effects bend. Pairs of columns suggest it, and two whole models decide.

With skewed noise, two effects of one cause follow a curve even if every effect is straight. So a
network with curves has to outscore one without.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from sepset.base.clock import Clock
from sepset.data.curves.detection import curved_by_pairs, is_plain_gain, thinned
from sepset.data.table import Table
from sepset.graph.knowledge import Knowledge
from sepset.learn.score.hybrid import SparseCandidate
from sepset.learn.score.local import LocalScore, Scoring
from sepset.learn.score.rules import Rules
from sepset.learn.score.shapes import ShapedScore, reshaped

MOST_ROWS = 1000
MOST_COLUMNS = 60
FEWEST_ROWS = 50
CANDIDATES = 5
MOST_PARENTS = 8


def with_effects(table: Table, effects: str, ignored: Collection[str] = ()) -> Table:
    """The table with its `curved` columns, for the effects "linear", "smooth" or "auto"."""
    numbers = [column for column in table.varying() if column.levels is None]
    if effects == "smooth":
        table.require_real_rows("--effects smooth")
        return replace(table, curved=frozenset(column.name for column in numbers))
    numbers = [column for column in numbers if column.name not in ignored]
    if effects == "linear" or not table.has_real_rows or len(numbers) < 2:
        return table
    of_numbers = Table(numbers, weights=table.weights, experiments=table.experiments)
    curved = curved_by_pairs(of_numbers)
    if curved and _curves_win(replace(of_numbers, curved=curved)):
        return replace(table, curved=curved)
    return table


def _curves_win(table: Table) -> bool:
    """On a part of the table. Where gaps leave too few whole rows, the pairs have the last word."""
    table = _nearest_the_curves(thinned(table, 4 * MOST_ROWS))
    is_complete = table.complete_rows()
    if is_complete.sum() < max(FEWEST_ROWS, table.rows / 4):
        return True
    table = thinned(table.take(is_complete), MOST_ROWS)
    gain = _best_score(table) - _best_score(replace(table, curved=frozenset()))
    return is_plain_gain(gain, table.rows)


def _nearest_the_curves(table: Table) -> Table:
    """The curved columns, and those that go most with one of them."""
    columns = table.varying()
    if len(columns) <= MOST_COLUMNS:
        return table
    values = np.array([column.values / max(map(abs, column.extremes)) for column in columns])
    centred = np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True))
    centred /= np.linalg.norm(centred, axis=1, keepdims=True)
    seeds = [i for i, column in enumerate(columns) if column.name in table.curved]
    closeness = np.abs(centred[seeds[: MOST_COLUMNS // 4]] @ centred.T).max(axis=0, initial=0)
    nearest = np.argsort(-closeness.round(9), kind="stable")[:MOST_COLUMNS]
    return replace(table, columns=[columns[i] for i in nearest])


def _best_score(table: Table) -> float:
    score = LocalScore(table, Scoring(), Clock())
    rules = Rules(score.names, Knowledge(), max_parents=MOST_PARENTS)
    parents = SparseCandidate(score, rules, CANDIDATES, restarts=1, seed=0).run(
        list(range(score.size))
    )
    shaped = ShapedScore(score)
    return shaped.total(reshaped(shaped, rules, parents))
