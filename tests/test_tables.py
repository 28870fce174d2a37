import gzip

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kktlab.errors import DataError, LimitError
from kktlab.tables import read_table, reading, table_from, write_table

ROWS = [["id", "name", "answer"], ["007", "Zoë", "x = 1"], ["010", "Li Na", "1.50"]]


def joined(separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in ROWS)


@pytest.mark.parametrize(
    "raw",
    [
        *(joined(separator).encode() for separator in ",;\t|"),
        *(joined().encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        *(joined(end=end).encode() for end in ("\r\n", "\r", "\n\n", "\n,,\n")),
        *((top + joined()).encode() for top in ("Quiz 3\n\n", "Quiz 3,,\n", "# a, b, c, d\n")),
        ("sep=;\n" + joined(";")).encode(),
        'id, "name", answer\n007, "Zoë", x = 1\n010, "Li Na", 1.50'.encode(),
        'id name answer\n 007  Zoë "x = 1"\n010\t"Li Na" 1.50 \n'.encode(),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(raw):
    assert table_from(raw, "t").rows == ROWS


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("1,5;2,5;a\n3,5;4,5;b", [["1,5", "2,5", "a"], ["3,5", "4,5", "b"]]),
        ("1,5 2,5 a\n3,5 4,5 b", [["1,5", "2,5", "a"], ["3,5", "4,5", "b"]]),
        (
            "id,answer\n1,x=1; y=2\n2,x=3; y=4",
            [["id", "answer"], ["1", "x=1; y=2"], ["2", "x=3; y=4"]],
        ),
        (
            "id;answer\n1;x=1, y=2\n2;x=3, y=4",
            [["id", "answer"], ["1", "x=1, y=2"], ["2", "x=3, y=4"]],
        ),
        ("Student ID,Final answer\ns1,x = 1", [["Student ID", "Final answer"], ["s1", "x = 1"]]),
        ("answer\nx = 1\nx = 2", [["answer"], ["x = 1"], ["x = 2"]]),
        (",a\n0,5\n1,6", [["", "a"], ["0", "5"], ["1", "6"]]),
        (
            "id,answer\n1,x=1, y=2\n2,x=3, y=4",
            [["id", "answer", ""], ["1", "x=1", " y=2"], ["2", "x=3", " y=4"]],
        ),
    ],
)
def test_punctuation_inside_cells_does_not_pass_for_the_separator(text, rows):
    assert table_from(text.encode(), "t").rows == rows


@pytest.mark.parametrize("cell", ["−2", "λ = ½", "x² ≤ 1", "£5", "é", "’", "数据"])
def test_utf_8_is_never_taken_for_another_encoding(cell):
    for rows in ([["a", cell]], [["size", "price"], *[["1.5", "red"]] * 4, [cell, "no"]]):
        assert table_from("\n".join(map(",".join, rows)).encode(), "t").rows == rows


def test_rows_keep_their_lines_and_lengths():
    table = table_from(b'Title\n\na,b,c\n"two\nlines",2\n1,2,3,4\n', "t.csv")
    assert (table.title, table.lines, table.lengths) == ([["Title"]], [3, 4, 6], [3, 2, 4])
    assert table.place(2) == "t.csv, line 6"


def test_an_enormous_cell_leaves_the_other_rows_alone():
    cell = "x = 1, " * 400_000
    table = table_from(f'id,answer\n1,"{cell}"\n2,x = 2\n'.encode(), "t")
    assert table.rows[1:] == [["1", cell], ["2", "x = 2"]]


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (b"", "empty"),
        (b'a,b\n1,"open\n2,"x"\n', "line 2"),
        (b"PK\x03\x04 not a zip", "damaged"),
        (b"\xd0\xcf\x11\xe0", "old"),
        (gzip.compress(b"a,b\n" * 99)[:-9], "damaged gzip"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(tmp_path, raw, message):
    (tmp_path / "t").write_bytes(raw)
    with pytest.raises(DataError, match=message):
        read_table(tmp_path / "t")


def test_gzip_is_unpacked_only_up_to_the_limit(tmp_path, monkeypatch):
    path = tmp_path / "t.gz"
    path.write_bytes(gzip.compress(joined().encode() * 100))
    assert read_table(path).rows == ROWS * 100
    monkeypatch.setattr(reading, "MOST_BYTES", 1000)
    with pytest.raises(LimitError):
        read_table(path)


def test_a_workbook_gives_its_fullest_sheet_as_it_is_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    page = book.create_sheet("Marks")
    for row in (["Quiz 3"], [], ["id", "x", "done"], [7, 0.5, True], ["010", 2, None]):
        page.append(row)
    page["A4"].number_format = "000"
    book.save(tmp_path / "t.xlsx")
    table = read_table(tmp_path / "t.xlsx")
    assert table.rows == [["id", "x", "done"], ["007", "0.5", "TRUE"], ["010", "2", ""]]
    assert table.form == "xlsx, sheet Marks"
    assert read_table(tmp_path / "t.xlsx", "Sheet").rows == [["About this file"]]
    with pytest.raises(DataError, match="Sheet, Marks"):
        read_table(tmp_path / "t.xlsx", "Other")


def test_no_written_cell_can_run_as_a_formula(tmp_path):
    rows = [["=1+1", " @SUM(A1)", "-x", "+A1", "-1.5", "-", "007"]]
    write_table(tmp_path / "t.csv", rows)
    assert read_table(tmp_path / "t.csv").rows == [
        ["'=1+1", "' @SUM(A1)", "'-x", "'+A1", "-1.5", "-", "007"]
    ]
    write_table(tmp_path / "t.xlsx", rows)
    cells = next(openpyxl.load_workbook(tmp_path / "t.xlsx").active.rows)
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in rows[0]]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def rows():
        yield ["new"]
        raise DataError("stop")

    (tmp_path / "t.csv").write_text("old")
    with pytest.raises(DataError):
        write_table(tmp_path / "t.csv", rows())
    assert (tmp_path / "t.csv").read_text() == "old"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text('ab1,;"\n\t|é', max_size=8), max_size=6), st.sampled_from(",;"))
def test_what_is_written_reads_back(tmp_path_factory, answers, separator):
    rows = [["id", "answer"], *([f"{i:03}", answer] for i, answer in enumerate(answers))]
    path = tmp_path_factory.getbasetemp() / "round.csv"
    write_table(path, rows, separator)
    assert read_table(path).rows == rows
