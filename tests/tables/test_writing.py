import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from simsets_core.tables import FORMATS, atomic_file, check_destination, read_table, table_bytes, write_table

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(1)", " =1", "\t=1"]
TEXTS = ["007", "-1", "Zoë", "{=1}", "http://example.org", "a,b", "a\r=1", "<r>&</r>", "_x0041_"]


@pytest.mark.parametrize("format", FORMATS)
def test_what_is_written_reads_back(format, tmp_path):
    frame = pd.DataFrame({"id": TEXTS, "x": np.arange(9) / 4 - 1, "n": pd.array([None, *range(8)], "Int64")})
    frame["flag"], frame["mixed"] = frame.x > 0, [*range(8), "end"]
    write_table(frame, path := tmp_path / f"out.{format}")
    table = read_table(path)
    assert table["id"].text == TEXTS
    assert table["x"].numbers().tolist() == frame.x.tolist()
    assert table["n"].text == ["", *"01234567"]
    assert table["flag"].text == ["False"] * 5 + ["True"] * 4
    assert table["mixed"].text == [*"01234567", "end"]
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("dtype", [object, "str", "category"])
def test_csv_prefixes_what_a_spreadsheet_would_run(dtype):
    frame = pd.DataFrame({"=head": pd.Series(FORMULAS + TEXTS, dtype=dtype), "x": -1.5})
    rows = list(csv.reader(io.StringIO(table_bytes(frame).decode("utf-8-sig"), newline="")))
    assert [row[0] for row in rows] == ["'=head", *("'" + text for text in FORMULAS), *TEXTS]
    assert rows[1][1] == "-1.5"
    assert frame.iloc[0, 0] == "=1+1"


def test_csv_has_a_byte_order_mark_only_where_excel_needs_one():
    assert table_bytes(pd.DataFrame({"a": ["e"]})) == b"a\r\ne\r\n"
    assert table_bytes(pd.DataFrame({"a": ["é"]})) == "a\r\né\r\n".encode("utf-8-sig")


def test_excel_holds_text_as_text():
    texts = [*FORMULAS, *TEXTS[:5]]
    sheet = openpyxl.load_workbook(io.BytesIO(table_bytes(pd.DataFrame({"=a": texts}), "xlsx"))).active
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["A"]] == [
        (text, "s", None) for text in ["=a", *texts]
    ]


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")

    def write_half():
        with atomic_file(path) as file:
            file.write(b"half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_a_replaced_file_stays_private(tmp_path):
    path = tmp_path / "out.csv"
    path.touch(0o600)
    write_table(pd.DataFrame({"a": [1]}), path)
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_destination_is_refused_before_the_work(tmp_path):
    source = tmp_path / "in.csv"
    source.touch()
    for path, options, words in [
        (tmp_path / "absent" / "out.csv", {}, "does not exist"),
        (tmp_path / "out.doc", {}, "must end in"),
        (tmp_path / "out.xlsx", {"rows": 1_048_576}, "Excel holds"),
        (source, {"source": source}, "is the file being read"),
    ]:
        with pytest.raises(ValueError, match=words):
            check_destination(path, **options)
    assert check_destination(tmp_path / "OUT.XLSX", rows=1_048_575) == "xlsx"
