"""Parsing delimited text into a DataFrame."""

import csv
import io
from collections import Counter

import pandas as pd

from sepset.errors import InputError, listed
from sepset.files import FilePath, label, read_bytes
from sepset.options import TableOptions


def read_frame(path: FilePath, options: TableOptions) -> pd.DataFrame:
    content = read_bytes(path)
    try:
        text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", newline="")
        separator = "\t" if "\t" in text.readline() else ","
        text.seek(0)
        first = next(csv.reader(text, delimiter=separator))
        names = [f"X{i}" for i in range(len(first))] if options.no_header else first
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f"{label(path)}: duplicate names {listed(repeated)}. Rename them.")
        return pd.read_csv(
            io.BytesIO(content),
            sep=separator,
            names=names,
            header=None if options.no_header else 0,
            keep_default_na=False,
            na_values=["", "NA", "NaN"],
        )
    except (UnicodeDecodeError, pd.errors.ParserError) as error:
        raise InputError(f"{label(path)}: {error}") from None
