"""Encodings, Excel's traps, the statistical programs' files, and files joined."""

import io

import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

from simsets_core import InputError
from simsets_core.tables import ENCODINGS, files, join_tables, read_table, table_bytes

POLISH = "id,name\n1,Łukasz Żółć\n"


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_an_encoding_is_named_unless_it_is_utf8_and_can_be_set():
    for plain in (POLISH.encode(), POLISH.encode("utf-8-sig"), b"a,b\n1,2\n"):
        assert (read_table(plain).notes, read_table(plain, encoding="UTF8").encoding) == ([], None)
    assert "read as Windows-1252" in read_table(POLISH.encode("cp1250")).notes[0]
    table = read_table(POLISH.encode("cp1250"), encoding="Windows-1250")
    assert (table["name"].text, table.encoding) == (["Łukasz Żółć"], "cp1250")
    assert "Central European" in table.notes[0]
    with pytest.raises(InputError, match="not CSV in UTF-8"):
        read_table(POLISH.encode("cp1250"), encoding="utf-8")
    for wrong in ("klingon", "hex"):
        with pytest.raises(InputError, match="is not known"):
            read_table(b"a,b\n1,2\n", encoding=wrong)


@pytest.mark.parametrize("encoding", [*ENCODINGS, "latin-1", "utf-8-sig", "utf-16-le", "iso-8859-2"])
def test_every_encoding_on_offer_reads(encoding):
    word = "éжΩאب漢한".encode(encoding, "ignore").decode(encoding)
    assert word
    table = read_table(f"{word},b\n1,{word}\n".encode(encoding), encoding=encoding)
    assert (table.headings, table["b"].text) == ([word, "b"], [word])


def test_a_title_may_begin_with_a_quoted_word_but_a_header_or_a_row_may_not():
    table = read_table(b'"Healthy Hearts" clinic, 2026\n\na,b\n1,2\n')
    assert (table["b"].text, table.rows.tolist()) == (["2"], [4])
    for text, row in [(b'a,b\n"1"x,2\n3,4\n', 2), (b'"a"x,b\n1,2\n3,4\n', 1)]:
        with pytest.raises(InputError, match=f"Row {row} .* quotation mark"):
            read_table(text)


@pytest.mark.parametrize("text", ["(2500.75)", "2500.75-"])
def test_the_advice_on_an_accountants_number_keeps_its_sign(text):
    with pytest.raises(InputError, match=r"write -2500\.75"):
        read_table(f"a,b\n{text},x\n".encode())["a"].numbers()


def test_a_sas_zero_is_zero():
    assert read_table(b"a,b\n5.397605346934028e-79,x\n5.40E-79,x\n")["a"].numbers().tolist() == [0, 0]
    assert read_table(pd.DataFrame({"a": [5.397605346934028e-79]}))["a"].text == ["0"]


def test_a_merged_cell_covers_its_rows_and_adds_none():
    book = openpyxl.Workbook()
    for row in [["Title"], ["id", "a", "b"], [1, "yes", "x"], [2, None, "y"], [], [3, "no"]]:
        book.active.append(row)
    for cells in ("A1:C1", "B3:B5", "B6:C6"):
        book.active.merge_cells(cells)
    assert read_table(saved(book)).to_frame().to_numpy().tolist() == [
        ["1", "yes", "x"],
        ["2", "yes", "y"],
        ["3", "no", "no"],
    ]


def test_a_formula_with_no_stored_result_is_no_zero_and_no_blank():
    with xlsxwriter.Workbook(file := io.BytesIO()) as stores_zero:
        sheet = stores_zero.add_worksheet()
        sheet.write_row("B2", ["a", "b"])
        sheet.write_column("B3", [0, 2, 3])
        sheet.write_column("C3", ["=B3+1", 0])
        sheet.write_formula("C5", "=B5+1", None, 4)
    stores_nothing = openpyxl.Workbook()
    for row in [["a", "b"], [0, "=A2+1"], [2, 0], [3, 4]]:
        stores_nothing.active.append(row)
    for data in (file.getvalue(), saved(stores_nothing)):
        values, faults = read_table(data)["b"].parse_numbers()
        assert (values[1:].tolist(), list(faults)) == ([0, 4], [0])
        assert "no stored result" in faults[0]


def test_an_unfilled_template_has_no_rows_whatever_its_instructions_say():
    instructions = pd.DataFrame({"column": ["a", "b"], "what to write": ["this", "that"]})
    with pytest.raises(InputError, match="no rows"):
        read_table(
            table_bytes(pd.DataFrame(columns=["a", "b"]), "xlsx", instructions=instructions), expected="ab"
        )
    filled = table_bytes(pd.DataFrame({"a": [1], "b": [2]}), "xlsx", instructions=instructions)
    assert read_table(filled, expected="ab").notes == []


@pytest.mark.parametrize(("suffix", "writer"), [("xpt", "xport"), ("dta", "dta"), ("sav", "sav")])
def test_statistical_files_keep_values_and_labels(suffix, writer, tmp_path, monkeypatch):
    frame = pd.DataFrame({"id": ["007", "b", "c"], "sex": [1, 2, 1], "hdl": [0.0, None, 45.5]})
    labels = {} if suffix == "xpt" else {"variable_value_labels": {"sex": {1: "Male", 2: "Female"}}}
    path = tmp_path / f"SURVEY.{suffix.upper()}"
    getattr(pyreadstat, f"write_{writer}")(frame, path, column_labels=["", "Sex at birth", ""], **labels)
    table = read_table(path)
    assert table.to_frame().to_numpy().tolist() == [["007", "1", "0"], ["b", "2", ""], ["c", "1", "45.5"]]
    assert (table["sex"].description, table.notes) == ("Sex at birth", [])
    assert table["sex"].legend == ({"1": "Male", "2": "Female"} if labels else {})
    with pytest.raises(InputError, match="cannot be read as a S"):
        read_table(path.read_bytes()[:100], path.name)
    monkeypatch.setattr(files, "MAX_CELLS", 5)
    with pytest.raises(InputError, match="the limit is 5 cells"):
        read_table(path)


def test_a_labelled_code_among_measurements_is_no_measurement(tmp_path):
    frame, path = pd.DataFrame({"hdl": [45, 99, 50, 98]}), tmp_path / "survey.sav"
    pyreadstat.write_sav(
        frame, path, variable_value_labels={"hdl": {99: "Refused"}}, missing_ranges={"hdl": [98]}
    )
    assert read_table(path)["hdl"].text == ["45", "Refused", "50", ""]


def test_a_compressed_spss_file(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"hdl": [45.5, None], "id": ["é", "b"]}), tmp_path / "a.zsav", compress=True
    )
    assert read_table(tmp_path / "a.zsav").to_frame().to_numpy().tolist() == [["45.5", "é"], ["", "b"]]


def test_the_title_above_the_header_is_kept():
    assert read_table(b"Oak surgery,,\n,,\na,b,c\n1,2,3\n").title == "Oak surgery"
    assert read_table(b"a,b,c\n1,2,3\n").title == ""


def joined(*texts):
    return join_tables({f"{n}.csv": read_table(text.encode()).columns[0] for n, text in enumerate(texts)})


def test_files_are_joined_on_the_identifier_in_any_order_and_stacked_where_columns_repeat():
    table = joined("id,a\n1,x\n2,y\n", "SEQN,b,a\n3,r,z\n1.0,p,x\n")
    assert table.to_frame().to_numpy().tolist() == [["1", "x", "p"], ["2", "y", ""], ["3", "z", "r"]]
    assert (table.rows.tolist(), table["a"].absent, table["b"].absent) == ([2, 3, 4], set(), {1})


def test_a_join_never_picks_between_two_values():
    with pytest.raises(InputError, match="2 columns are headed 'a'"):
        joined("id,a\n1,x\n", "id,a\n1,y\n")["a"]
    with pytest.raises(InputError, match=r"Rows 2 and 3 of '1\.csv' have the same 'id'"):
        joined("id,a\n1,x\n", "id,b\n1,y\n1,z\n")
    with pytest.raises(InputError, match="no identifier"):
        joined("id,a\n1,x\n", "id,b\n,y\n")
    with pytest.raises(InputError, match="could be 1234 or"):
        joined("id,a\n1,x\n", "id;b\n1;1.234\n")["b"].numbers()
