"""kktlab svm derive, solve and plot."""

import json
import subprocess
import sys

import numpy as np
import pytest

from kktlab.cli import main
from kktlab.svm.course.toy import split_by_a_parabola

FOUR = ["(0,0) (2,2) (2,0) (3,0)", "--labels", "-1,-1,1,1"]


def solved(capsys, *arguments):
    assert main(["svm", "solve", *arguments, "--format", "json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_typed_points_and_a_file_give_one_answer(capsys, tmp_path):
    (path := tmp_path / "four.csv").write_text("a;b;kind\n0;0;no\n2;2;no\n2;0;yes\n3;0;yes\n")
    found = solved(capsys, *FOUR)
    assert [number["exact"] for number in found["multipliers"]] == ["1/2", "1/2", "1", "0"]
    assert solved(capsys, str(path), "--label", "kind") == found


@pytest.mark.parametrize("points", ["-3 -1", "-3,-1", "-3e0 -1"])
def test_points_may_begin_with_a_minus_sign(points, capsys):
    assert solved(capsys, points, "-y", "-+")["b"]["exact"] == "2"


@pytest.mark.parametrize(("answer", "status"), [("w = (1, -1), b = -1", 0), ("b = 1", 1), ("?", 2)])
def test_the_exit_status_marks_an_answer(answer, status):
    assert main(["svm", "solve", *FOUR, "--answer", answer]) == status


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["solve", "(0,0) (1,1)"], "--labels"),
        (["solve", "missing.csv", "-y", "last"], "no file missing.csv"),
        (["solve", "--kernal"], "no option --kernal"),
        (["derive", "--penalty", "cubes"], "no penalty"),
        (["plot", "-k", "pie", "-o", "a.png"], "no picture"),
        (["plot", "-k", "lift", "-C", "1", "-o", "a.png"], "no use"),
        (["plot", "-o", "a.txt"], ".png"),
    ],
)
def test_bad_arguments(arguments, complaint, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["svm", *arguments]) == 2
    assert complaint in capsys.readouterr().err


@pytest.mark.parametrize(
    "kind", ["margin", "lift", "robustness", "shattering", "ball", "perceptron", "regularisation"]
)
def test_each_picture_has_an_example(kind, tmp_path):
    assert main(["svm", "plot", "--kind", kind, "-o", str(tmp_path / "a.svg")]) == 0
    assert "<path" in (tmp_path / "a.svg").read_text()


@pytest.mark.parametrize(
    "options", [["-C", "1"], ["--kernel", "rbf", "-C", "1"], ["--kind", "risk"]]
)
def test_a_larger_file_is_drawn_by_the_estimator(options, tmp_path):
    np.savetxt(path := tmp_path / "a.txt", np.column_stack(split_by_a_parabola(70)), fmt="%g")
    output = tmp_path / "a.svg"
    assert main(["svm", "plot", str(path), "--label", "last", *options, "-o", str(output)]) == 0
    assert "<path" in output.read_text()


def test_derive_and_solve_load_neither_scikit_learn_nor_numba():
    program = """
import sys
from kktlab.cli import main
for arguments in (["derive", "--soft"], ["solve", "-C", "1"], ["solve", "--kernel", "rbf"]):
    assert main(["svm", *arguments]) == 0
assert not {"sklearn", "numba", "matplotlib"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)
