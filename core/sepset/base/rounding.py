"""Figures for output: without the last digits, which depend on the order of sums."""


def rounded(value: float, digits: int = 6) -> float:
    """To so many significant digits."""
    return float(f"{value:.{digits}g}")
