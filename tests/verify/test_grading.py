"""Marking a gradebook, in Python and from the command line."""

import csv

import joblib
import openpyxl
import pytest

import kktlab as kl
from kktlab.cli import main

TEXT = "max x + 2y s.t. x^2 + y^2 = 1"
PROBLEM = kl.parse(TEXT)
CLASS = 'id,answer\n007,"x = 0.45, y = 0.89"\n008,"(0, 1)"\n009,\n'


def graded(tmp_path, text, **options):
    (path := tmp_path / "answers.csv").write_text(text, encoding="utf-8")
    return PROBLEM.grade(path, **options)


def outcomes(marks):
    return [str(mark.outcome) for mark in marks.marks]


@pytest.mark.parametrize(
    "text",
    [
        CLASS,
        "id,answer\n007,x = 0.45, y = 0.89\n008,(0, 1)\n009,\n",
        "Quiz 3 answers for group B\n\nID;Response 1;Right answer 1\n"
        "007;(0.45, 0.89);-\n008;(0, 1);-\n009;-;-\n",
        'id,answer\n007,<p>x&nbsp;= ０.４５</p><p><b>y = 0.89</b></p>\n008,"(0, 1)"\n009,<p></p>\n',
        "id,x,y,lambda\n007,0.45,0.89,1.12\n008,0,1,\n009,,,\n",
        "id;Y*;X*\n007;0,894;0,447\n008;1;0\n009;;\n",
        "id,Q1: x,Q1: y\n007,1/√5,=2/sqrt(5)\n008,0,1\n009,,\n",
        'id,Q1\n007,"x = 0.45, y = 0.89"\n008,"(0, 1)"\n009,\n',
    ],
)
def test_layouts_of_a_gradebook(tmp_path, text):
    marks = graded(tmp_path, text)
    assert outcomes(marks) == ["correct", "incorrect", "blank"]
    assert [row[0] for row in marks.rows[1:]] == ["007", "008", "009"]
    assert marks.mistakes == {"not_stationary": 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,Response 1,Response 2\n1,2,3\n", "more than one place"),
        ("id,x,y,answer\n1,2,3,4\n", "more than one place"),
        ("id,x\n1,2\n", "no column of answers"),
        ('007,"(0, 1)"\n008,"(1, 0)"\n', "no column of answers"),
    ],
)
def test_a_gradebook_with_two_readings_or_none_is_refused(tmp_path, text, cause):
    with pytest.raises(kl.DataError, match=cause):
        graded(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ('x,value\n1,"1,200"\n', "unreadable"),
        ('x,value\n1,"1,200.0"\n', "unreadable"),
        ("x;value\n1;1.200\n", "unreadable"),
        ("x;value\n1;1.200,0\n", "unreadable"),
        ("x;value\n1.0;1.200\n", "incorrect"),
        ("x;value\n1,0;1200,0\n", "correct"),
    ],
)
def test_a_mark_between_thousands_is_not_guessed_at(tmp_path, text, outcome):
    (path := tmp_path / "a.csv").write_text(text)
    assert outcomes(kl.parse("max 1200x s.t. x <= 1").grade(path)) == [outcome]


def test_a_row_of_totals_is_kept_but_not_marked(tmp_path):
    assert outcomes(graded(tmp_path, "id,x,y\n1,0,1\nTotal,0,1\n")) == ["incorrect", "blank"]


def test_a_column_can_be_named(tmp_path):
    text = 'id,Response 1,Response 2\n1,3,"(0.45, 0.89)"\n'
    assert outcomes(graded(tmp_path, text, column="response 2")) == ["correct"]


def test_columns_may_list_several_points_or_a_claim(tmp_path):
    (path := tmp_path / "a.csv").write_text('x,y\n"1, -1","1, -1"\n"1, -1","-1, 1"\nunbounded,\n')
    marks = kl.parse("max xy s.t. x^2 + y^2 = 2").grade(path)
    assert [mark.codes for mark in marks.marks] == [(), ("wrong_sense",), ("wrong_claim",)]


def test_a_bad_answer_costs_only_its_row(tmp_path):
    bad = ["9^9^9,1", "1" * 300_000 + ",1", "((,1", "2027-01-02,1", "0,45,0,89", "(0.45),0.89"]
    marks = graded(tmp_path, "\n".join(["x,y", *bad, *["0.45,0.89"] * 5]))
    assert outcomes(marks) == ["unreadable"] * 6 + ["correct"] * 5


def test_the_command_keeps_every_cell_and_writes_no_formula(tmp_path, capsys):
    text = 'Quiz 3\nid,note,verdict,answer\n007,=1+1,,"-1, 0"\n1e5,@me,,"(0.45, 0.89)"\n'
    (source := tmp_path / "a.csv").write_text(text)
    for name in ("marks.csv", "marks.xlsx"):
        assert main(["grade", TEXT, str(source), "-o", str(tmp_path / name)]) == 0
    assert "2 rows: 1 correct, 1 incorrect." in capsys.readouterr().out
    with open(tmp_path / "marks.csv", encoding="utf-8-sig") as file:
        title, header, *rows = csv.reader(file)
    assert (title, header[4:]) == (["Quiz 3"], ["verdict 2", "findings", "feedback"])
    assert [row[:2] for row in rows] == [["007", "'=1+1"], ["1e5", "'@me"]]
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)
    cells = [c for row in openpyxl.load_workbook(tmp_path / "marks.xlsx").active for c in row]
    assert "=1+1" in [cell.value for cell in cells]
    assert all(cell.data_type != "f" for cell in cells)
    assert outcomes(PROBLEM.grade(tmp_path / "marks.xlsx")) == ["incorrect", "correct"]
    assert main(["grade", TEXT, str(source), "-o", str(source)]) == 2
    assert source.read_text() == text


@pytest.mark.parametrize(("answer", "status"), [("(0.45, 0.89)", 0), ("(0, 1)", 1), ("?", 2)])
def test_the_exit_status_of_verify(answer, status):
    assert main(["verify", TEXT, answer]) == status


def test_the_problem_is_solved_once(tmp_path, monkeypatch):
    from kktlab.verify import checker

    calls, solve = [], checker.solve
    monkeypatch.setattr(checker, "solve", lambda *given: calls.append(1) or solve(*given))
    graded(tmp_path, CLASS)
    assert len(calls) == 1


def test_a_dask_cluster_gives_the_same_marks(tmp_path):
    distributed = pytest.importorskip("distributed")
    text = "x,y\n0.45,0.89\n" + "".join(f"{k},1/√5\n" for k in range(110))
    with (
        distributed.LocalCluster(
            n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        spread = graded(tmp_path, text)
        executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(executed.values()) >= 1
    assert spread.marks == graded(tmp_path, text).marks
