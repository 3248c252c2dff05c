"""However a table was saved, it reads as the clean one does, or one message says why not."""

import bz2
import csv
import gzip
import io
import json
import lzma
import re
import subprocess
import sys
import unicodedata
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sepset
from sepset.api.inputs import read_table
from sepset.api.options.shared import TableOptions
from sepset.base import memory
from sepset.data.readers import sheet
from sepset.data.readers import text as text_reader

HEADER = ["size", "Café", "count", "ok"]


def clean_rows(seed=0, rows=40):
    rng = np.random.default_rng(seed)
    columns = [
        [f"{value:.4f}" for value in rng.normal(size=rows)],
        rng.choice(["None", "crème", "it's hot"], rows),
        rng.integers(0, 4, rows),
        rng.choice(["yes", "no"], rows),
    ]
    return [list(HEADER), *([str(cell) for cell in row] for row in zip(*columns, strict=True))]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def zipped(*members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, member in enumerate(members):
            archive.writestr(f"{number}.csv", member)
    return content.getvalue()


def content_of(table):
    return [(c.name, c.levels, np.nan_to_num(c.values, nan=-99).tolist()) for c in table.columns]


def texts_of(column):
    return [column.levels[code] for code in column.values]


def with_cell(row, column, text, rows=None):
    rows = rows or clean_rows()
    rows[row][column] = text
    return as_csv(rows)


def with_column(name, cells):
    pairs = zip(clean_rows(), [name, *cells], strict=True)
    return as_csv([*row, cell] for row, cell in pairs)


CLEAN = as_csv(clean_rows())
LINES = CLEAN.splitlines(keepends=True)


@pytest.fixture
def load(write):
    return lambda content, **options: read_table(write("t.csv", content), TableOptions(**options))


@given(
    seed=st.integers(0, 99),
    rows=st.sampled_from([6, 40, 300]),
    separator=st.sampled_from(",;\t| "),
    decimal=st.sampled_from(".,"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]),
    pack=st.sampled_from([bytes, gzip.compress, bz2.compress, lzma.compress, zipped]),
    mark=st.sampled_from(["", "NA", "NaN", "?", "*"]),
    row_names=st.sampled_from([None, "R", "pandas"]),
    habits=st.sets(st.sampled_from(["title", "padding", "empty row", "empty column"])),
)
def test_any_way_of_saving_gives_the_clean_table(
    load, seed, rows, separator, decimal, quoting, ending, encoding, pack, mark, row_names, habits
):
    cells = clean_rows(seed, rows)
    cells[2][0] = cells[3][3] = ""
    expected = content_of(load(as_csv(cells)))
    aligned = separator == " "  # such a file cannot have an empty cell
    cells[2][0] = cells[3][3] = mark or "NA" * aligned
    for row in cells:
        row[0] = row[0].replace(".", decimal)
    if "padding" in habits:
        cells = [[f" {cell} " for cell in row] for row in cells]
    if row_names:
        corner = [""] if row_names == "pandas" and not aligned else []
        cells = [corner + cells[0], *([i, *row] for i, row in enumerate(cells[1:]))]
    if "empty column" in habits:
        cells = [[*row, ""] for row in cells]
    if "empty row" in habits:
        cells.insert(4, [""] * len(cells[1]))
    text = as_csv(cells, delimiter=separator, quoting=quoting, lineterminator=ending)
    title = f"Survey, 2020{ending}{ending}" * ("title" in habits)
    assert content_of(load(pack((title + text).encode(encoding)))) == expected


@given(row=st.integers(1, 40), change=st.sampled_from([-1, 1]), separator=st.sampled_from(",;\t"))
def test_a_ragged_row_is_refused_with_its_line(load, row, change, separator):
    rows = clean_rows()
    rows[row] = [*rows[row], "x"][: 4 + change]
    with pytest.raises(sepset.InputError, match=f"line {row + 1} has {4 + change} cell"):
        load(as_csv(rows, delimiter=separator))


@given(st.lists(st.text('ab1.,;\t "#?é\r-', max_size=12), max_size=14), st.booleans())
def test_any_text_is_read_or_refused(load, lines, no_header):
    try:
        table = load("\n".join(lines), no_header=no_header)
    except sepset.InputError:
        return
    assert {len(column.values) for column in table.columns} == {table.rows}


@pytest.mark.parametrize(
    "content",
    [
        "".join(LINES[:20] + LINES[:1] + LINES[20:]),
        "".join([*LINES[:20], "\ufeff", LINES[0], *LINES[20:]]),
        "".join([*LINES[:20], "# checked\n", "  \n", *LINES[20:]]),
        "Report,,,\n,,,\n" + CLEAN + ",,,\n",
        "# Source: a, b, c, d\n" + CLEAN,
        "Made by,Ann,Monday\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        LINES[0] + "".join(LINES[1:]).replace("\n", ",\n"),
        CLEAN.replace("\n", ",\n", 1),
        CLEAN.replace(",", ", "),
        CLEAN.replace("-", "−"),
        CLEAN.replace(",1,", ",1.0,", 3),
        CLEAN.rstrip(),
        CLEAN + "\x1a",
        unicodedata.normalize("NFD", CLEAN),
        "".join(f"  {line}" for line in as_csv(clean_rows(), delimiter="\t").splitlines(True)),
    ],
    ids=lambda _: "",
)
def test_clutter_changes_nothing(load, content):
    assert content_of(load(content)) == content_of(load(CLEAN))


@pytest.mark.parametrize(
    ("content", "cause", "flag"),
    [
        (with_cell(5, 3, "Yes"), "'Yes', 'yes'", "--fold-case"),
        (with_cell(5, 3, "Yes"), "--categorical", "--categorical ok"),
        (with_cell(5, 0, "n/a"), "'n/a' among numbers, first in data row 5", "--na"),
        (with_cell(5, 2, "oops"), "'oops' among numbers", "--na"),
        (with_cell(5, 2, "oops"), "--categorical", "--categorical count"),
        (with_cell(5, 0, "-inf"), "infinite", "--na"),
        (with_cell(5, 0, "1,234"), "thousands", "--exclude size"),
        (with_column("pay", [f"${i}.50" for i in range(40)]), "'$0.50'", "--exclude pay"),
        ("".join(LINES[1:]), "looks like data", "--no-header"),
        ("yes,on\nno,off\n" * 10, "looks like data", "--no-header"),
        ("7,3\n1,2\n3,7\n", "--columns", "--columns 7,3"),
        ("a,a,b\n1,2,3\n2,1,4\n", "duplicate names 'a'", "--exclude a"),
        ("имя,вес\nда,нет\n".encode("cp1251"), "--encoding", "--encoding cp1251"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_the_flag_that_a_message_names_resolves_it(cli, refused, write, content, cause, flag):
    message = refused(f"inspect {write('t.csv', content)}")
    assert cause in message and flag.split()[0] in message
    offered = re.search("--na='.*?'", message)
    cli(f"inspect t.csv {offered[0] if flag == '--na' else flag}")


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        (CLEAN + "0.5,None", "", "line 42 has 2 cell"),
        (CLEAN + "Total,,61,\n", "", "--skip-footer 1"),
        (CLEAN + "Source: the lab,,,\n", "", "--skip-footer 1"),
        (CLEAN.replace(",None", ',"None', 1), "", "quote opens"),
        ("".join([LINES[0], "cm,-,n,-\n", *LINES[1:]]), "", "names or units"),
        (CLEAN.replace(",ok", "", 1), "", "the header has 3 cells"),
        (CLEAN, "--no-header", "check --no-header"),
        (CLEAN, "--sep ';'", "--sep ','"),
        (CLEAN, "--sep ab", "--sep cannot"),
        (CLEAN, "--encoding klingon", "--encoding cannot"),
        (CLEAN, "--encoding ascii", "not ascii text"),
        (CLEAN, "--continuous ok", "holds text"),
        (CLEAN, "--continuous count --categorical count", "both name"),
        ("a;b\n1,5;1.234\n2,5;987\n", "", "thousands"),
        (CLEAN.replace("None", "No\0ne", 1), "", "NUL"),
        (gzip.compress(CLEAN.encode())[:-20], "", "damaged"),
        (gzip.compress(b""), "", "is empty"),
        (zipped(CLEAN, CLEAN), "", "holds 2 files"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_what_cannot_be_trusted_is_refused(refused, write, content, flags, cause):
    assert cause in refused(f"inspect {write('t.csv', content)} {flags}")


@pytest.mark.parametrize("header", ["0,1,2", "2001,2005,2006", "400,410,420"])
def test_a_series_of_numbers_is_a_header(load, header):
    assert load(f"{header}\n0.5,1.5,2\n1.5,0.1,3\n").names == header.split(",")


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("n", range(1, 41), "identifier"),
        ("PatientID", [7 * (i // 2) for i in range(40)], "identifier"),
        ("who", [f"P{i:03}" for i in range(40)], "identifier"),
        ("when", [f"2024-01-{i % 9 + 1:02}" for i in range(40)], "date"),
        ("when", [f"{i % 28 + 1}/3/2024 10:{i:02}" for i in range(40)], "date"),
        ("date", [20240101 + i % 20 for i in range(40)], "date"),
        ("note", [f"seen on round {i}, fine" for i in range(40)], "free text"),
        ("blank", ["NA"] * 40, "empty"),
    ],
)
def test_what_is_no_variable_is_left_out_unless_named(load, name, cells, reason):
    content = with_column(name, cells)
    table = load(content)
    assert table.names == HEADER
    assert table.warnings[0].startswith(f"Left out as {reason}: {name!r}")
    assert name in load(content, categorical=name).names
    assert load(content, columns=name).names == [name]


def test_distinct_whole_measurements_are_continuous(load):
    table = load(with_column("weight", [2000 + 37 * i for i in range(40)]))
    assert table.column("weight").kind == "continuous" and not table.warnings


def test_only_the_stated_marks_are_missing(load):
    content = "a,b\n" + "None,1.5\nnull,-999\nNA,NA\n,2.5\n" * 3
    assert load(content).column("a").levels == ("None", "null")
    table = load(content, na="null,-999")
    assert table.column("a").levels == ("NA", "None")
    assert table.column("b").missing.sum() == 6
    assert "'NA' is taken as a level of 'a'" in table.warnings[0]


def test_levels_are_spelt_alike_in_every_file(load):
    first = load("a,b,c\n1,TRUE,Yes\n2,FALSE,no\n10,TRUE,no\n", fold_case=True)
    second = load("a,b,c\n10.0,true,YES\n2.0,False,No\n1.0,,\n,,no\n", fold_case=True)
    expected = [("1", "2", "10"), ("False", "True"), ("no", "yes")]
    assert [c.levels for c in first.columns] == [c.levels for c in second.columns] == expected


def test_shielded_names_and_levels_round_trip(load):
    frame = pd.DataFrame({"=a": pd.Categorical(["+", "-", "-1", "@x", "'=y"]), "b": list("xyxyx")})
    saved = sepset.Sample(frame, None).to_csv()
    assert content_of(load(saved)) == content_of(read_table(frame, TableOptions()))


def test_pieces_of_a_long_file_are_joined(load, monkeypatch):
    rows = clean_rows(rows=6000)
    for row in rows[3000:]:
        row[1:3] = "", "many"
    whole = content_of(load(as_csv(rows)))
    monkeypatch.setattr(text_reader, "_BLOCK_BYTES", 4000)
    assert content_of(load(as_csv(rows))) == whole
    assert whole[2][1] == ("0", "1", "2", "3", "many")


@pytest.mark.parametrize("levels_per_run", [(3, 100), (3, 300)])
def test_levels_may_outgrow_a_byte_late_in_a_file(load, monkeypatch, levels_per_run):
    monkeypatch.setattr(text_reader, "_BLOCK_BYTES", 100)
    monkeypatch.setattr(text_reader, "_BLOCK_BYTES_PER_COLUMN", 100)
    cells = [f"r{run}c{i % n}" for run, n in enumerate(levels_per_run * 2) for i in range(900)]
    table = load("a,b\n" + "".join(f"{cell},x\n" for cell in cells) + "\n" * 4000, categorical="a")
    assert texts_of(table.column("a")) == cells


CELLS = st.text("abé0.,;|\t\n '\"#", max_size=6).map(lambda text: f"x{text}y")


@given(
    cells=st.integers(2, 4).flatmap(
        lambda width: st.lists(st.lists(CELLS, min_size=width, max_size=width), min_size=1)
    ),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    ending=st.sampled_from(["\n", "\r\n"]),
    by_pandas=st.booleans(),
    sep_is_given=st.booleans(),
)
def test_a_written_table_reads_back_cell_for_cell(
    load, cells, separator, quoting, ending, by_pandas, sep_is_given
):
    names = [f"c{i}" for i in range(len(cells[0]))]
    dialect = {"quoting": quoting, "lineterminator": ending}
    if by_pandas:
        text = pd.DataFrame(cells, columns=names).to_csv(sep=separator, index=False, **dialect)
    else:
        text = as_csv([names, *cells], delimiter=separator, **dialect)
    table = load(text.encode(), categorical="*", sep=separator if sep_is_given else None)
    assert table.names == names
    assert [list(row) for row in zip(*map(texts_of, table.columns), strict=True)] == cells


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1), st.sampled_from(".,")
)
def test_written_numbers_read_back_exactly(load, numbers, decimal):
    frame = pd.DataFrame({"x": numbers, "y": "a"})
    text = frame.to_csv(sep=";", decimal=decimal, index=False)
    assert load(text, continuous="x", decimal=decimal).column("x").values.tolist() == numbers


@pytest.mark.parametrize(
    ("codes", "options"),
    [
        (["250.0", "250.00", "250.01"], {"categorical": "code"}),
        (["001", "01", "1"], {}),
        (["9007199254740992", "9007199254740993"], {}),
    ],
)
def test_codes_stay_as_written(load, codes, options):
    frame = pd.DataFrame({"code": codes * 6, "ok": "yes"})
    from_frame = read_table(frame, TableOptions(**options))
    for table in load(frame.to_csv(index=False), **options), from_frame:
        assert texts_of(table.column("code")) == codes * 6


@pytest.mark.parametrize(
    "content",
    [
        "a,b\n" + "1,x\n0,y\n" * 5 + "5,x\n",
        "a,b\n" + "good,x\npoor,y\n" * 5 + "average,x\n",
        "a,b\n" + "x,A+\ny,B\n" * 5 + "x,A",
        "a,b\ngreen,tiny\n" + "red,big\nblue,small\n" * 5,
        "a,b\nmaybe,X|Y|Z\n" + "yes,A|C|E\nno,B|D|F\n" * 5,
    ],
    ids=["sum", "average", "prefix", "rare first row", "pipes"],
)
def test_an_unusual_row_is_still_data(load, content):
    table = load(content)
    assert (table.names, table.rows) == (["a", "b"], 11)


@pytest.mark.parametrize(
    ("content", "advice", "options", "last"),
    [
        (
            "a,b\n" + "x,1\ny,3\n" * 5 + "Mean,2\nSD,1.05\n",
            "--skip-footer 2",
            {"skip_footer": 2},
            "3",
        ),
        ("a;b\n" + "x;216\ny;401,908\n" * 5, "--decimal '.'", {"decimal": "."}, "401908"),
        ("a,b\n" + "1,EU\n2,NA\n" * 5, "--na ''", {"na": ""}, "NA"),
        (
            ("a,b\n" + "1,Brno\n2,Plzeň\n" * 5).encode("cp1250"),
            "--encoding",
            {"encoding": "cp1250"},
            "Plzeň",
        ),
    ],
    ids=["footer", "thousands", "NA", "encoding"],
)
def test_a_guess_names_the_flag_that_overrules_it(load, content, advice, options, last):
    assert advice in " ".join(load(content).warnings)
    assert texts_of(load(content, **options).column("b"))[-1] == last


def test_ditto_marks_that_join_rows_get_a_warning(load):
    table = load('a,b\nx,p\ny,"\nx,"\n' + "y,q\n" * 5)
    assert "first on line 3" in table.warnings[0]


def test_a_ragged_row_among_hash_tags_is_no_comment(load):
    with pytest.raises(sepset.InputError, match="line 12 has 3 cell"):
        load("tag,p\n" + "#x,a\n#y,b\n" * 5 + "#x,a,b\n#y,a\n")


def test_a_run_on_a_text_file_does_not_import_pandas(write):
    line = [sys.executable, "-X", "importtime", "-m", "sepset_cli", "pc", write("t.csv", CLEAN)]
    log = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    imported = {row.split("|")[-1].strip() for row in log.splitlines()}
    assert "pyarrow" in imported and "pandas" not in imported


def test_a_frame_is_typed_like_a_file():
    frame = pd.DataFrame(
        {
            0: pd.array([1, None, 3] * 4, "Int64"),
            "flag": pd.array([True, None, False] * 4, "boolean"),
            "grade": pd.Categorical(["b", "a", None] * 4, ["z", "b", "a"]),
            "size": pd.array([0.5, None, 2] * 4, "Float32"),
            "boxed": pd.Series([0.5, "?", "2"] * 4, dtype=object),
            "day": pd.date_range("2024-01-01", periods=12, tz="UTC"),
        }
    )
    answer = sepset.inspect(frame)
    assert [(c["name"], c["levels"], c["missing"]) for c in answer["columns"]] == [
        ("0", ["1", "3"], 4),
        ("flag", ["False", "True"], 4),
        ("grade", ["a", "b"], 4),
        ("size", None, 4),
        ("boxed", None, 4),
    ]
    assert answer["left_out"] == [{"name": "day", "reason": "date"}]
    with pytest.raises(sepset.InputError, match="duplicate names '1'"):
        sepset.inspect(pd.DataFrame([[1, 2]], columns=[1, "1"]))


@pytest.mark.parametrize(
    ("module", "name", "value", "cause"),
    [
        (sheet, "MOST_ROWS", 39, "the limit is 39"),
        (sheet, "MOST_COLUMNS", 2, "the limit is 2"),
    ],
)
def test_the_limits(load, monkeypatch, module, name, value, cause):
    monkeypatch.setattr(module, name, value)
    with pytest.raises(sepset.InputError, match=cause):
        load(CLEAN)


def test_unpacking_stops_at_the_memory(load, monkeypatch):
    monkeypatch.setattr(memory, "available_bytes", lambda: 2**20)
    with pytest.raises(sepset.InputError, match="GB of memory"):
        load(gzip.compress(b"a,b\n" * 2**18) * 64)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_statements_in_any_encoding(cli, write, encoding):
    text = "variables: Größe, B, C\r\nI(Größe, “B”)\r\n"
    expected = cli("pc --statements -", stdin=text).stdout
    assert cli(f"pc --statements {write('s.txt', text.encode(encoding))}").stdout == expected


def test_inspect(cli, write):
    write("t.csv", with_column("id", range(40)).replace(",", ";").replace(".", ","))
    lines = cli("inspect t.csv").stdout.splitlines()
    assert lines[0] == "File: utf-8, separated by semicolons, decimal comma, header on line 1"
    rows = {line.split()[0]: line for line in lines[1:] if line}
    assert "categorical" in rows["ok"]
    assert "2 levels: no, yes" in rows["ok"]
    assert rows["id"].split() == ["id", "left", "out", "identifier"]
    piped = cli("inspect - -f json --columns ok,count", stdin=Path("t.csv").read_bytes())
    assert json.loads(piped.stdout)["test"] == "g2"


def test_knowledge_may_name_a_column_that_is_left_out(cli):
    cli("pc sample_data/garden.csv --exclude Season --tiers 'Season;Rain' -q")
