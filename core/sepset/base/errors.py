"""The one error that users are meant to see, and the phrases that its messages share."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input or usage. The message names the cause and the fix."""


def listed(items: Iterable[object], most: int = 6) -> str:
    """A few items for a message: 'a', 'b' and 3 more."""
    shown = [repr(item) for item in items]
    rest = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def closest(name: str, known: Iterable[str]) -> str | None:
    """The known name that this one may be a slip for."""
    by_folded = {other.casefold(): other for other in known}
    matches = get_close_matches(name.casefold(), by_folded, n=1)
    return by_folded[matches[0]] if matches else None


def require_known(names: Iterable[str], known: Collection[str], where: str) -> None:
    """Refuse the first of `names` that is not `known`, suggesting the nearest that is."""
    lookup = set(known)
    for name in names:
        if name not in lookup:
            near = closest(name, known)
            fix = f"Did you mean {near!r}?" if near else f"Use one of {listed(known)}."
            raise InputError(f"{where}: there is no variable {name!r}. {fix}")


def require_choice(option: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"--{option} cannot be {value!r}. Use one of {', '.join(choices)}.")


def require_at_least(option: str, value: float | None, least: float) -> None:
    if value is not None and not least <= value < float("inf"):
        raise InputError(f"--{option} must be a number of at least {least}, not {value}.")


def require_fraction(option: str, value: float, usual: float) -> None:
    if not 0 < value < 1:
        raise InputError(f"--{option} must lie between 0 and 1, not {value}. Try {usual}.")
