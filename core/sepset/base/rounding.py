"""Figures for output: without the last digits, which depend on the order of sums."""


def rounded(value: float, digits: int = 6) -> float:
    return float(f"{value:.{digits}g}")
