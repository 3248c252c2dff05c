"""Each container gives what the same table gives as CSV."""

import io
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest
import xlwt

import sepset


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(1)
    dose, age = rng.normal(size=(2, 200)).round(4)
    score = (dose + age + rng.normal(size=200) / 2).round(4)
    table = pd.DataFrame({"dose": dose, "age": age, "score": score})
    table["cured"] = np.where(score + rng.normal(size=200) > 0, "yes", "nö")
    table["ward"] = (dose + rng.normal(size=200) > 0) + 1
    table.loc[3, "age"] = table.loc[5, "cured"] = None
    return table


def write_xls(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for i, row in enumerate([list(frame), *frame.to_numpy().tolist()]):
        for j, cell in enumerate(row):
            sheet.write(i, j, None if pd.isna(cell) else cell)
    book.save(path)


WRITERS = {
    "parquet": lambda frame, path: frame.set_axis(frame.index.astype(str)).to_parquet(path),
    "feather": lambda frame, path: frame.set_axis(frame.index.astype(str)).to_feather(path),
    "xlsx": lambda frame, path: frame.to_excel(path),
    "ods": lambda frame, path: frame.to_excel(path, index=False),
    "xls": write_xls,
    "dta": lambda frame, path: frame.to_stata(path, write_index=False, version=118),
    "sav": lambda frame, path: pyreadstat.write_sav(frame.fillna({"cured": ""}), path),
}


@pytest.fixture(scope="module", params=WRITERS)
def saved(request, frame, tmp_path_factory):
    path = tmp_path_factory.mktemp("containers") / f"table.{request.param}"
    WRITERS[request.param](frame, path)
    return path.read_bytes()


def summaries(data):
    """Without the reason for each kind, which a container may declare."""
    return [{**column, "why": None} for column in sepset.inspect(data)["columns"]]


def assert_as_csv(make, frame):
    text = frame.to_csv(index=False)
    assert summaries(make()) == summaries(io.StringIO(text))
    expected = sepset.pc(io.StringIO(text))
    assert expected.graph.edges
    assert sepset.pc(make()).to_dot() == expected.to_dot()


def columns_of(data, **options):
    return {column["name"]: column for column in sepset.inspect(data, **options)["columns"]}


def test_a_file_without_a_name_reads_as_csv(saved, frame):
    assert_as_csv(lambda: io.BytesIO(saved), frame)


@pytest.mark.parametrize(
    "convert", [pd.DataFrame.convert_dtypes, pl.from_pandas, pa.table, pa.record_batch]
)
def test_an_object_reads_as_csv(convert, frame):
    assert_as_csv(lambda: convert(frame), frame)


@pytest.mark.parametrize("share", [0.01, 0.3, 0.6])
def test_a_truncated_file_is_refused(saved, share):
    with pytest.raises(sepset.InputError, match="damaged"):
        sepset.inspect(io.BytesIO(saved[: int(share * len(saved))]))


def test_a_separator_is_refused(saved):
    with pytest.raises(sepset.InputError, match="--sep does not apply"):
        sepset.inspect(io.BytesIO(saved), sep=";")


@pytest.mark.parametrize(
    ("extension", "module", "extra"),
    [("xlsx", "python_calamine", "excel"), ("dta", "pyreadstat", "stata")],
)
def test_a_missing_extra_is_named(frame, tmp_path, monkeypatch, extension, module, extra):
    WRITERS[extension](frame, tmp_path / f"x.{extension}")
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(sepset.InputError, match=rf"sepset\[{extra}\]"):
        sepset.inspect(tmp_path / f"x.{extension}")


@pytest.mark.parametrize("name", ["PAR1", "ARROW1", "FEA1", "$FL2", "PK"])
def test_text_that_starts_like_a_container(name):
    assert list(columns_of(io.StringIO(f"{name},b\n1,2\n2,1\n1,1\n"))) == [name, "b"]


def test_sheets_and_titles(frame, tmp_path):
    book = openpyxl.Workbook()  # its first sheet stays empty
    rows = [list(frame), *frame.to_numpy().tolist()]
    for name, above in ("trial", [[], ["Trial of 2020"], []]), ("copy", [[], list("abcde")]):
        sheet = book.create_sheet(name)
        for row in above + rows:
            sheet.append([None if pd.isna(cell) else cell for cell in row])
    path = tmp_path / "book.xlsx"
    book.save(path)
    assert_as_csv(lambda: path, frame)
    assert any("'trial'" in text and "--sheet" in text for text in sepset.inspect(path)["warnings"])
    assert columns_of(path, sheet="copy", skip_rows=2) == columns_of(frame)
    with pytest.raises(sepset.InputError, match=r"no sheet 'x'.*'copy'"):
        sepset.inspect(path, sheet="x")


@pytest.mark.parametrize("write", [pyreadstat.write_dta, pyreadstat.write_sav])
def test_value_labels(write, tmp_path):
    cycles = {
        "sex": [1, 2],
        "region": [1, 2, 3, 4],
        "scale": [1, 2, 3, 4, 5],
        "age": [*range(20, 59), 99],
        "hours": [*range(10, 49), 0],
    }
    labels = {
        "sex": {1: "male", 2: "female", 3: "unused"},
        "region": {1: "north", 2: "other", 3: "other"},
        "scale": {1: "never", 5: "always"},
        "age": {99: "refused"},
        "hours": {0: "none"},
    }
    table = pd.DataFrame({name: np.resize(cycle, 120) for name, cycle in cycles.items()})
    path = tmp_path / "survey"
    write(table, path, variable_value_labels=labels)
    columns = columns_of(path)
    assert set(columns["sex"]["levels"]) == {"male", "female"}
    assert set(columns["region"]["levels"]) == {"north", "other (2)", "other (3)", "4"}
    assert columns["scale"]["levels"] == list("12345")
    assert (columns["age"]["range"], columns["age"]["missing"]) == ([20, 58], 3)
    assert columns["hours"]["range"] == [0, 48]
    warnings = " ".join(sepset.inspect(path)["warnings"])
    assert "missing: 'age = 99 (refused)'" in warnings and "numbers: 'hours = 0" in warnings
    assert columns_of(path, na="NA")["age"]["range"] == [20, 99]


def test_spss_order_and_declared_missing_codes(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"pain": [1, 2, 3, 4] * 10}),
        tmp_path / "x.sav",
        variable_value_labels={"pain": {1: "none", 2: "mild", 3: "bad", 4: "not asked"}},
        missing_ranges={"pain": [4]},
        variable_measure={"pain": "ordinal"},
    )
    pain = columns_of(tmp_path / "x.sav")["pain"]
    assert (pain["levels"], pain["missing"]) == (["none", "mild", "bad"], 10)


def test_parquet_keeps_categories_of_numbers():
    codes = pd.DataFrame({"clinic": pd.Categorical(list(range(15)) * 4)})
    assert len(columns_of(io.BytesIO(codes.to_parquet()))["clinic"]["levels"]) == 15


def test_unusual_pandas_columns():
    cycles = {
        0: pd.Series([1, "a", None, "b"]),
        "truth": pd.Series([True, False, None, True]),
        "nullable": pd.Series([1, 2, None, 1], dtype="Int64"),
        "wait": pd.to_timedelta([0.5, 90, None, 3], unit="s"),
        "binned": pd.cut([1, 2, np.nan, 3], [0, 1, 5]),
        "lists": pd.Series([[1], [2], None, [1]]),
        "half": np.array([0.5, 1, np.nan, 2], np.float16),
        "sparse": pd.arrays.SparseArray([0.5, 1, np.nan, 2]),
    }
    columns = columns_of(pd.concat([pd.DataFrame(cycles)] * 10))
    assert [column["missing"] for column in columns.values()] == [10] * len(cycles)
    assert columns["0"]["levels"] == ["1", "a", "b"]
    assert columns["wait"]["range"] == [0.5, 90]
    assert columns["binned"]["levels"] == ["(0, 1]", "(1, 5]"]


def test_polars_categories():
    order = ["low", "mid", "high"]
    cells = order * 10
    table = pl.DataFrame({"a": cells, "b": cells}, {"a": pl.Enum(order), "b": pl.Categorical})
    columns = columns_of(table)
    assert columns["a"]["levels"] == order
    assert set(columns["b"]["levels"]) == set(order)


def test_simulate_writes_parquet_and_inspect_names_it(tmp_path):
    def run(*words, **keywords):
        command = [sys.executable, "-m", "sepset_cli", *words]
        return subprocess.run(command, capture_output=True, check=True, **keywords).stdout

    path = tmp_path / "x.parquet"
    run("simulate", "--nodes", "5", "-o", path)
    assert_as_csv(lambda: path, sepset.simulate(nodes=5).data)
    assert run("inspect", "-", input=path.read_bytes()).startswith(b"File: Parquet\n")
