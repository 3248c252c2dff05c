"""A look at a few rows, which rules out nearly every pair of columns and never a true one."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from sepset.data.table import Column

Flags = NDArray[np.bool_]

SCREENING_ROWS = 2048
PAIRS_AT_ONCE = 1 << 18
_LARGE_PRIME = 2_654_435_761  # above any number of rows, so its multiples visit each row once


def scattered_rows(rows: int, wanted: int) -> NDArray[np.int64]:
    """Different rows from all over the table, since the first of a sorted file are all alike."""
    return np.arange(min(rows, wanted), dtype=np.int64) * _LARGE_PRIME % rows


def possible_functions(columns: list[Column]) -> Iterator[tuple[Column, Column]]:
    """The pairs (source, target) in which the screening rows let target be a function of source.

    Rows are taken in threes: a, b and c. If a and b have the same level of the source, they must
    agree on the target. If b lies between a and c on a number, it must do so on the target.
    """
    rows = scattered_rows(len(columns[0].values), SCREENING_ROWS)
    rows = np.resize(rows, 64 * -(-len(rows) // 64) + 2)  # whole words of triples
    numbers = [column for column in columns if column.levels is None]
    categories = [column for column in columns if column.levels is not None]
    differs, outside = [], []
    if numbers:
        a, b, c = _triples(numbers, rows)
        lower, upper = np.minimum(a, c), np.maximum(a, c)
        between = (lower < b) & (b < upper)
        differs.append((a < b) | (a > b))  # which a gap never does
        outside.append((b < lower) | (upper < b))
    if categories:
        a, b, c = _triples(categories, rows)
        present = (a >= 0) & (b >= 0)
        same = present & (a == b)
        differs.append(present & (a != b))
        outside.append(differs[-1] & (a == c))
    targets = numbers + categories
    if numbers:
        yield from _never_together(numbers, between, targets, np.vstack(outside))
    if categories:
        yield from _never_together(categories, same, targets, np.vstack(differs))


def _triples(columns: list[Column], rows: NDArray[np.int64]) -> list[NDArray[np.float64]]:
    values = np.array([column.values[rows] for column in columns])
    return [values[:, :-2], values[:, 1:-1], values[:, 2:]]


def _never_together(
    sources: list[Column], premises: Flags, targets: list[Column], violations: Flags
) -> Iterator[tuple[Column, Column]]:
    """The pairs for which no triple has both the source's premise and the target's violation."""
    premise_words, violation_words = _words(premises), _words(violations)
    step = PAIRS_AT_ONCE // len(targets) + 1
    for start in range(0, len(sources), step):
        clashes = premise_words[0, start : start + step, None] & violation_words[0]
        source, target = np.divmod(np.flatnonzero(clashes == 0), len(targets))
        source += start
        word = 1
        while word < len(premise_words):
            # The fewer pairs are left, the more words of each are compared at once.
            words = slice(word, word + 1 + SCREENING_ROWS // (len(source) + 1))
            clashes = premise_words[words, source] & violation_words[words, target]
            possible = ~clashes.any(axis=0)
            source, target = source[possible], target[possible]
            word = words.stop
        for i, j in zip(source.tolist(), target.tolist(), strict=True):
            if sources[i] is not targets[j]:
                yield sources[i], targets[j]


def _words(flags: Flags) -> NDArray[np.uint64]:
    """Words by columns, with 64 triples in a word."""
    return np.packbits(flags, axis=1).view(np.uint64).T.copy()
