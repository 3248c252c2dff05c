"""From what the user gave to a `Table`."""

import pandas as pd

from sepset.errors import InputError, listed, require_known
from sepset.files import FilePath
from sepset.options import TableOptions, split_names
from sepset.table.kinds import typed_column
from sepset.table.read import read_frame
from sepset.table.table import Table


def load_table(data: FilePath | pd.DataFrame, options: TableOptions) -> Table:
    frame = data if isinstance(data, pd.DataFrame) else read_frame(data, options)
    if frame.empty:
        raise InputError("The table has a header but no rows. Check the step that wrote it.")
    names = [str(name) for name in frame.columns]
    chosen = {}
    for option in "columns", "exclude", "categorical", "continuous":
        chosen[option] = split_names(getattr(options, option), names)
        require_known(chosen[option], names, f"--{option}")
    kinds = {name: kind for kind in ("categorical", "continuous") for name in chosen[kind]}
    kept = set(chosen["columns"] or names) - set(chosen["exclude"])
    columns = zip(names, frame.items(), strict=True)
    table = Table([typed_column(n, cells, kinds.get(n)) for n, (_, cells) in columns if n in kept])
    if constant := [column.name for column in table.columns if column.is_constant]:
        table.warnings.append(f"Constant columns stay as isolated nodes: {listed(constant)}.")
    return table
