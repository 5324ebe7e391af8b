import io
import random
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from simsets_core.tables import files, read_table, table_bytes

CLEAN = "id,Dose mg,note\n007,1.5,Zoë\n008,1234.25,ok\n"
GERMAN = "id;Dose mg;note\r\n007;1,5;Zoë\r\n008;1234,25;ok\r\n"


def read(text, **options):
    return read_table(text.encode(), "t.csv", **options)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize("expected", [(), ("id", "note")])
@pytest.mark.parametrize(
    ("data", "rows"),
    [
        (CLEAN.encode(), [2, 3]),
        (CLEAN.encode("utf-8-sig"), [2, 3]),
        (CLEAN.replace(",", "\t").encode("utf-16"), [2, 3]),
        (CLEAN.replace(",", "|").encode(), [2, 3]),
        (CLEAN.replace("\n", "\r").encode(), [2, 3]),
        (CLEAN.replace("007", "--,-------,----\n007").encode(), [3, 4]),
        (CLEAN.strip().encode(), [2, 3]),
        (CLEAN.replace("\n", ",\n").encode(), [2, 3]),
        (CLEAN.replace("\n", "\n\n,,\n  \n").encode(), [5, 9]),
        (CLEAN.replace(",", " , ").replace("ok", '"ok"  ').encode(), [2, 3]),
        (CLEAN.replace("Dose mg", "DOSE_MG").encode(), [2, 3]),
        (CLEAN.replace("1234.25", '"1,234.25"').encode(), [2, 3]),
        (CLEAN.replace("008", "id,Dose mg,note\n008").encode(), [2, 4]),
        (("Doses given\n\n" + CLEAN).encode(), [4, 5]),
        (("Doses given,,\n" + CLEAN).encode(), [3, 4]),
        (("Who,What,\n" + CLEAN).encode(), [3, 4]),
        (GERMAN.encode("cp1252"), [2, 3]),
        (("sep=;\n" + GERMAN).encode("cp1252"), [3, 4]),
        (("Doses, by patient\n" + GERMAN.replace("1234", "1.234")).encode(), [3, 4]),
        (GERMAN.replace("1234", "1\u00a0234").encode("cp1252"), [2, 3]),
        (
            workbook(
                a=[
                    [],
                    ["Title"],
                    [None, "id", "dose mg", "note"],
                    [None, "007", 1.5, "Zoë"],
                    [],
                    [None, "008", "1234,25", "ok"],
                ]
            ),
            [4, 6],
        ),
        (table_bytes(pd.read_csv(io.StringIO(CLEAN), dtype={"id": str}), "parquet"), [1, 2]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(data, rows, expected):
    table = read_table(data, expected=expected)
    assert len(table.columns) == 3
    assert table["ID"].text == ["007", "008"]
    assert table["dose_mg"].numbers().tolist() == [1.5, 1234.25]
    assert table[" Note"].text == ["Zoë", "ok"]
    assert table.rows.tolist() == rows


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_random_text_comes_back_in_every_encoding(encoding):
    rng = random.Random(0)
    letters = "abc1éüßñ€–“°µ" + ("" if encoding == "cp1252" else "−≥ж漢😀")
    for _ in range(100):
        # With plain letters between them, since a run such as é–“ in cp1252 is valid UTF-8 too.
        text = "x" + "a".join(rng.choices(letters, k=rng.randint(1, 4)))
        assert read_table(f"a,b\n1,{text}\n".encode(encoding))["b"].text == [text]


def test_known_headings_find_a_header_no_wider_than_the_lines_above_it():
    table = read("Exported,today\nBy,clinic\nstate,action\na,b\n", expected=["state", "action"])
    assert table["action"].text == ["b"]


@pytest.mark.parametrize("top", ["id,age,pressure,\n,,high,low", "id,,pressure,\n,age,high,low"])
def test_a_header_on_two_rows_is_joined(top):
    names = ["id", "age", "pressure high", "low"]
    table = read(f"{top}\n1,50,140,90\n", expected=names)
    assert (table.headings, table.rows.tolist()) == (names, [3])


def test_labels_in_brackets_or_with_slashes_are_no_units():
    assert read("state,action\n(on),go/stop\n")["action"].text == ["go/stop"]


def test_a_row_of_units_joins_the_headings():
    table = read("id,hdl,sbp\n,mmol/L,(mmHg)\n1,1.2,140\n")
    assert (table.headings, len(table)) == (["id", "hdl (mmol/L)", "sbp (mmHg)"], 1)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a;b\n1,234;x\n2,5;x", [1.234, 2.5]),
        ("a;b\n1,234;0,5", [1.234]),
        ("a;b\n1.234;0.5", [1.234]),
        ("a;b\n1.234;x\n2.000,5;x", [1234, 2000.5]),
        ("a;b\n0,125;x", [0.125]),
        ('a,b\n"1,234",x\n"1,234,567",x', [1234, 1234567]),
        ('a,b\n1.234,"1,2"', [1.234]),
        ("a\tb\n1.234\tx", [1.234]),
        ("a,b\n−1.5E2,x\n１２,x\n.5,x\n1'234.5,x", [-150, 12, 0.5, 1234.5]),
    ],
)
def test_notation_is_settled_by_the_column_or_the_file(text, values):
    assert read(text)["a"].numbers().tolist() == values


@pytest.mark.parametrize(
    "text",
    ['a,b\n"1,234",0.5', "a;b\n1,234;x", "a;b\n1.234;x", "a;b\n1.234;0,5", "a\tb\n1.234\tx\n2,5\tx"],
)
def test_a_number_that_could_be_read_two_ways_is_refused(text):
    with pytest.raises(ValueError, match=r"Row 2, column 'a': '1.234' could be 1234 or 1\.234"):
        read(text)["a"].numbers()


def test_stored_numbers_are_never_in_doubt_beside_decimal_commas():
    table = read_table(workbook(a=[["a", "b"], [1.234, "1,5"], [2.5, 1], ["1,234", 2]]))
    values, faults = table["a"].parse_numbers()
    assert values[:2].tolist() == [1.234, 2.5]
    assert not faults
    assert values[2] == 1.234


def test_faults_are_listed_by_row_and_missing_cells_are_not_faults():
    column = read("a,b\n1,x\n,x\nNA,x\nabout 3,x\ninf,x\n1e999,x\n10²,x\n1_0,x\n5%,x\n")["a"]
    values, faults = column.parse_numbers()
    assert values[0] == 1
    assert np.isnan(values[1:]).all()
    assert list(faults) == [3, 4, 5, 6, 7, 8]
    with pytest.raises(ValueError, match="Row 3, column 'a' has no value"):
        column.numbers()
    with pytest.raises(ValueError, match="Row 5, column 'a': 'about 3' is not a number"):
        column.numbers(allow_missing=True)


def test_fractions_are_read_where_asked_for():
    assert read("a;b\n1/4;x\n12,5 %;x\n")["a"].numbers(fractions=True).tolist() == [0.25, 0.125]


def test_random_numbers_survive_every_notation():
    rng = random.Random(0)
    for group, point, separator in [
        ("", ".", ","),
        ("", ",", ";"),
        (".", ",", ";"),
        (",", ".", "\t"),
        (" ", ",", ";"),
    ]:
        values = [round(rng.uniform(-1, 1) * 10 ** rng.randint(0, 7), rng.randint(0, 4)) for _ in range(300)]
        texts = [f"{value:,}".translate({ord(","): group, ord("."): point}) for value in values]
        table = read(f"a{separator}b\n" + "".join(f"{text}{separator}x\n" for text in texts))
        assert table["a"].numbers().tolist() == values


def test_duplicate_headings_matter_only_when_used_and_different():
    table = read("a,A,b,b,c,x+,x-\n1,2,3,3,4,5,6\n")
    assert [table[name].text for name in ("b", "c", "x+", "x-")] == [["3"], ["4"], ["5"], ["6"]]
    with pytest.raises(ValueError, match="2 columns are headed 'a'"):
        table["a"]
    with pytest.raises(ValueError, match=r"no column 'z'.*'a', 'A'"):
        table["z"]


@pytest.mark.parametrize(
    ("text", "words"), [("a,b\n1,2\n1,5,2\n", "has 3 cells under 2"), ("a,b\n1,2\n3", "ends after 1 of 2")]
)
def test_rows_that_do_not_line_up_are_refused_or_listed(text, words):
    with pytest.raises(ValueError, match=f"Row 3 {words}"):
        read(text)
    assert words in read(text, keep_faulty_rows=True).faults[1]


@pytest.mark.parametrize(
    ("data", "name", "words"),
    [
        (b"", "t.csv", "is empty"),
        (b"\n , \n", "t.csv", "no rows"),
        (b"a,b\n", "t.csv", "no rows"),
        (b'a,b\n1,2\n"3,4\n5,6\n', "t.csv", "Row 3 .* quotation mark"),
        (b'a,b\n"1,2\n3,4\n"5,6\n', "t.csv", "Row 2 .* quotation mark"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "t.csv", "is not CSV"),
        (workbook(a=[]), "t.xlsx", "no rows"),
        (workbook(a=[["a"], [1]])[:900], "t.xlsx", "cut short"),
        (table_bytes(pd.DataFrame({"a": [1]}), "parquet")[:-9], "t.parquet", "cut short"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_empty_and_damaged_files_get_a_plain_message(data, name, words):
    with pytest.raises(ValueError, match=words):
        read_table(data, name)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ValueError, match="cannot be read: No such file"):
        read_table(tmp_path / "absent.csv")


def test_the_sheet_with_the_table_is_chosen_and_named():
    data = workbook(
        Notes=[["Read me"], ["first"]], Data=[["a", "b"], [1, True]], Old=[["a", "b"], [2, "#N/A"]]
    )
    table = read_table(data, expected=["a", "b"])
    assert table.to_frame().to_numpy().tolist() == [["1", "True"]]
    assert table.notes == ["Sheet 'Data' was read, and not 'Notes', 'Old'."]
    assert read_table(data, sheet="Old")["b"].text == ["#N/A"]
    with pytest.raises(ValueError, match="no sheet 'New'"):
        read_table(data, sheet="New")


def test_a_frame_keeps_its_values_and_named_index():
    frame = pd.DataFrame(
        {"id": [2**60 + 1, 2], "x": np.float32([0.1, np.nan]), "n": pd.array([None, 3], "Int64")}
    ).set_index("id")
    for source in (frame, frame.to_parquet()):
        cells = read_table(source).to_frame().to_numpy().tolist()
        assert cells == [[str(2**60 + 1), "0.1", ""], ["2", "", "3"]]


def test_files_that_unpack_past_the_limit_are_refused(monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 10**6)
    archive = io.BytesIO(workbook(a=[["a"], [1]]))
    with zipfile.ZipFile(archive, "a", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/sharedStrings2.xml", b" " * 2 * 10**6)
    repeated = io.BytesIO()
    pq.write_table(pa.table({"a": ["x" * 1000] * 2000}), repeated)
    for data in (archive.getvalue(), repeated.getvalue()):
        assert len(data) < 10**5
        with pytest.raises(ValueError, match=r"unpacks to [23] MB, and the limit is 1 MB"):
            read_table(data)


def test_the_empty_rows_above_a_stray_cell_keep_the_numbering():
    book = openpyxl.Workbook()
    book.active["A2"], book.active["A3"], book.active["Z9000"] = "a", 0, "stray"
    book.save(file := io.BytesIO())
    table = read_table(file.getvalue())
    assert (table.rows.tolist(), table["a"].text) == ([3, 9000], ["0", ""])


def test_a_far_cell_that_is_only_formatted_does_no_harm():
    book = openpyxl.Workbook()
    book.active.append(["a", "b"])
    book.active.append([1, 2])
    book.active["XFD5000"].number_format = "0.0"
    book.save(file := io.BytesIO())
    assert read_table(file.getvalue())["b"].text == ["2"]


@pytest.mark.parametrize(("corner", "rows"), [("XFD1048576", "1,048,576"), ("XFD5000", "5,000")])
def test_a_stray_far_cell_is_refused_before_it_is_loaded(corner, rows, monkeypatch):
    monkeypatch.delattr("simsets_core.tables.workbooks._loaded")
    book = openpyxl.Workbook()
    book.active["A1"], book.active[corner] = "a", 1
    book.save(file := io.BytesIO())
    with pytest.raises(ValueError, match=f"{rows} rows and 16,384 columns, and the limit is 20,000,000"):
        read_table(file.getvalue())
