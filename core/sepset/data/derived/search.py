"""The search for derived columns."""

from sepset.data.derived.derivation import Derivation
from sepset.data.table import Table
from sepset.data.twins import twins


def find_derivations(table: Table) -> list[Derivation]:
    """Each derived column once, and none from itself. A source may itself be derived."""
    return [
        Derivation(copy, (source,), "copy", f"{copy} is a copy of {source}")
        for source, *copies in twins(table.columns)
        for copy in copies
    ]
