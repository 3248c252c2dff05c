"""Why a column has its kind, in a few words."""

from sepset.data.readers.kinds import is_whole
from sepset.data.readers.spelling import number
from sepset.data.table import Column

DECLARED = "declared"  # by the type that a frame or a file gives it
MATRIX = "from a matrix"
TEXT = "text"
FEW_WHOLE_NUMBERS = "few whole numbers"
MANY_WHOLE_NUMBERS = "many whole numbers"
FRACTIONS = "fractions"
SCALE = "behaves as a scale"


def why_inferred(column: Column) -> str:
    """The rule that gave its kind to a column that nothing declares."""
    if column.ordered:
        return SCALE
    if column.levels is None:
        return MANY_WHOLE_NUMBERS if is_whole(column.values) else FRACTIONS
    return TEXT if None in map(number, column.levels) else FEW_WHOLE_NUMBERS
