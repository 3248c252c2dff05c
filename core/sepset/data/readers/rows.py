"""Checking that every row is a whole row of data. pandas would pad short ones in silence."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from sepset.base.errors import InputError
from sepset.data.readers.cells import Cells, Words
from sepset.data.readers.dialect import split
from sepset.data.readers.layout import Layout
from sepset.data.readers.spelling import number, tidy

_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|mean|average)\W*", re.IGNORECASE)


def data_rows(content: bytes, layout: Layout, file: str, warnings: list[str]) -> io.BytesIO:
    """A stream of the rows of data alone, each with the same number of cells."""
    stream = io.BytesIO(content)
    start = sum(map(len, islice(stream, layout.lines_above)))
    if layout.separator != " " and all(_is_regular(b, layout) for b in _blocks(content, start)):
        return stream
    return _rewrite(stream, layout, file, warnings)


def _blocks(content: bytes, start: int) -> Iterator[bytes]:
    """Whole lines, few enough to stay in the processor's cache."""
    while start < len(content):
        end = content.find(b"\n", start + 2**18) + 1 or len(content)
        yield content[start:end]
        start = end


def _is_regular(block: bytes, layout: Layout) -> bool:
    """A quick look at each line, which spares most files the slower rewriting."""
    view, count = np.frombuffer(block, np.uint8), len(layout.names) - 1
    starts = np.append(0, np.flatnonzero(view[:-1] == ord("\n")) + 1)
    starts = starts[view[starts] != ord("\n")]
    separators = view == ord(layout.separator)
    if np.count_nonzero(separators) != count * len(starts):
        return False
    # Sums in single bytes wrap around, but are many times faster, and the total is exact.
    if (np.add.reduceat(separators.view(np.uint8), starts, dtype=np.uint8) != count % 256).any():
        return False
    if b'"' in block and np.bitwise_xor.reduceat((view == ord('"')).view(np.uint8), starts).any():
        return False
    # Empty rows and repeated headers show in how they start, whatever their quotes or BOM.
    padding = f' \t"\ufeff{layout.separator}'.encode()
    first = next(filter(None, layout.header or ()), "\n").encode()
    odd = re.compile(b"[%b]*(\n|\\Z|%b)" % (re.escape(padding), re.escape(first)))
    for start in starts[np.isin(view[starts], [*padding, first[0]])].tolist():
        if odd.match(block, start):
            line = block[start : block.find(b"\n", start) + 1 or None].decode()
            if all(_is_header(row, layout) for _, row in split([line], layout.separator)):
                return False
    return True


def _is_header(row: list[str], layout: Layout) -> bool:
    if layout.header is None or len(row) != len(layout.header):
        return False
    pairs = zip(row, layout.header, strict=True)
    return all(tidy(cell).strip('"') == tidy(name).strip('"') for cell, name in pairs)


def _rewrite(stream: io.BytesIO, layout: Layout, file: str, warnings: list[str]) -> io.BytesIO:
    """Leave out empty rows, comments and repeated headers, and refuse ragged rows."""
    width, repeats, previous = len(layout.names), 0, 0
    named = max((i + 1 for i, name in enumerate(layout.names) if name), default=width)
    clean = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="")
    writer = csv.writer(clean, delimiter=layout.separator, lineterminator="\n")
    for end, row in split(map(bytes.decode, stream), layout.separator):
        if end > previous + 1 and (swallowed := _swallowed_lines(row, layout)):
            raise InputError(
                f"{file}, line {layout.lines_above + end - swallowed}: a quote opens and does not "
                "close. Remove it, or close it."
            )
        previous = end
        if _is_header(row, layout):
            repeats += 1
        elif len(row) == width:
            writer.writerow(row)
        elif len(row) >= named and not any(map(str.strip, row[named:])):
            writer.writerow((row + [""] * width)[:width])
        elif not row[0].startswith("#"):
            raise InputError(
                f"{file}, line {layout.lines_above + end} has {len(row)} cell(s), but the table "
                f"has {width}. Mend or delete that line, or if cells are not separated by "
                f"{layout.separator!r}, give --sep."
            )
    if repeats:
        warnings.append(f"Skipped {repeats:,} line(s) that repeat the header.")
    rows = clean.detach()
    rows.seek(0)
    return rows


def _swallowed_lines(row: list[str], layout: Layout) -> int:
    """The line breaks in a row, if each of its lines would be a whole row but for a quote."""
    lines = layout.separator.join(row).rstrip("\n").split("\n")
    whole = all(line.count(layout.separator) == len(layout.names) - 1 for line in lines)
    return len(lines) - 1 if whole else 0


def check_last_row(columns: Sequence[Cells], file: str, line_is_ended: bool) -> None:
    """Refuse a last row that is a total, a footnote, or cut inside its last cell."""
    if len(columns[0]) < 10:
        return
    first, final = _lone_last_word(columns[0]), _lone_last_word(columns[-1])
    numeric = [cells for cells in columns if not isinstance(cells, Words)][:8]
    if _TOTAL.fullmatch(first) or 2 * sum(map(_ends_in_its_sum, numeric)) > len(numeric):
        raise InputError(f"{file}: the last row holds totals, not data. Delete it.")
    alone = first and len(columns) > 2 and all(map(_ends_in_a_gap, columns[1:]))
    if alone and (" " in first or len(columns[0]) > 2 * len(Words.of(columns[0]).labels)):
        raise InputError(f"{file}: the last row is a note ({first!r}), not data. Delete it.")
    if final and not line_is_ended:
        labels = Words.of(columns[-1]).labels
        longer = [label for label in map(str, labels) if label.strip().startswith(final)]
        if len(longer) > 1 and len(columns[-1]) > 4 * len(labels):
            raise InputError(
                f"{file} seems cut short: it ends in {final!r}, the start of "
                f"{max(longer, key=len)!r}. Copy it again, or if it is whole, end its last line."
            )


def _lone_last_word(cells: Cells) -> str:
    """The last cell, if it is a word that occurs nowhere else in its column."""
    if not isinstance(cells, Words) or (code := cells.codes[-1]) < 0:
        return ""
    word = str(cells.labels[code]).strip()
    return word if number(word) is None and np.count_nonzero(cells.codes == code) == 1 else ""


def _ends_in_a_gap(cells: Cells) -> bool:
    return bool(cells.codes[-1] < 0 if isinstance(cells, Words) else np.isnan(cells[-1]))


def _ends_in_its_sum(cells: Cells) -> bool:
    assert not isinstance(cells, Words)
    last, rest = float(cells[-1]), cells[:-1]
    with np.errstate(all="ignore"):
        is_sum = abs(np.nansum(rest) - last) < abs(last) * 1e-5
    # Among few or signed whole numbers, that happens by chance.
    return bool(is_sum and last not in rest and np.count_nonzero(rest) > 4)
