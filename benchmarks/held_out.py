"""The test log-likelihood of mn-greedy, with its treewidth chosen on the validation split."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sepset
from report import row

TREEWIDTHS = 4, 7, 10


def likelihoods(folder: Path, names: list[str] | None) -> Iterator[str]:
    yield row(["Data", "Chow-Liu", "Validation, by treewidth", "Chosen", "Test", "Learning, s"])
    yield "|---|--:|---|--:|--:|--:|"
    for name in names or ["nltcs", "plants"]:
        tree, _ = _fit(folder, name, "test", max_treewidth=1, score="likelihood")
        tried = {k: _fit(folder, name, "valid", max_treewidth=k)[0] for k in TREEWIDTHS}
        chosen = max(tried, key=tried.__getitem__)
        test, seconds = _fit(folder, name, "test", max_treewidth=chosen)
        each = ", ".join(f"{k}: {value:.2f}" for k, value in tried.items())
        yield row([name, f"{tree:.2f}", each, str(chosen), f"{test:.2f}", f"{seconds:.3g}"])


def _fit(folder: Path, name: str, split: str, **options: Any) -> tuple[float, float]:
    train, held_out = (folder / f"{name}.{part}.data.gz" for part in ("train", split))
    report = sepset.mn_greedy(train, no_header=True, evaluate=held_out, **options).report
    return report["evaluation"]["log_likelihood_per_row"], report["seconds"]["learn"]
