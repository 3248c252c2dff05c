"""Refusing files that would get in each other's way, before any of them is opened."""

from collections.abc import Mapping
from itertools import combinations

from sepset.base.atomic import require_writable
from sepset.base.errors import InputError
from sepset.base.files import FilePath
from sepset.base.streams import is_same_stream


def check_files(inputs: Mapping[str, object], outputs: Mapping[str, FilePath]) -> None:
    """Both are keyed by the option that names the file."""
    for first, second in combinations(inputs, 2):
        if is_same_stream(inputs[first], inputs[second]):
            raise InputError(
                f"{first} and {second} name the same stream, which can be read only once. "
                "Give one of them a file."
            )
    paths = list(outputs.values())
    for place, path in enumerate(paths):
        require_writable(path, inputs.values(), paths[:place])
