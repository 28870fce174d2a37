import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from sklearn import svm
from sklearn.datasets import dump_svmlight_file, load_wine, make_classification
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

from kktlab.cli import main
from kktlab.tables import read_table

EXAMPLES = Path(__file__).parents[2] / "examples"
FIT = "fit loans.csv --label repaid --drop loan"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    for name in ("loans.csv", "loans-new.csv"):
        shutil.copy(EXAMPLES / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")

    def run(command, status=0):
        assert main(["svm", *command.split()]) == status
        out, err = capsys.readouterr()
        return json.loads(out) if "-f json" in command else err if status else out

    return run


@pytest.mark.parametrize("command", ["fit", "predict", "tune"])
def test_help_has_an_example(run, command):
    assert f"  kktlab svm {command} " in run(f"{command} --help").partition("Example")[2]


def test_the_objective_is_libsvms(run):
    X, y = load_wine(return_X_y=True)
    np.savetxt("two.txt", np.column_stack([y > 0, X]))
    theirs = svm.SVC(C=2, gamma=0.1, tol=1e-9).fit(scale(X), y > 0)
    beta = theirs.dual_coef_[0]
    wanted = abs(beta).sum() - beta @ rbf_kernel(theirs.support_vectors_, gamma=0.1) @ beta / 2
    found = run("fit two.txt --label 1 -C 2 --gamma 0.1 -f json")
    assert found["objective"] == pytest.approx(wanted, rel=1e-9)
    assert found["certificate"]["is_global_optimum"]
    assert np.sum(found["confusion"], axis=1).tolist() == [59, 119]


@pytest.mark.parametrize("options", ["", "--kernel poly --pca 3", "--kernel linear --no-scale"])
def test_a_saved_model_predicts_as_it_did_when_trained(run, options):
    trained = run(f"{FIT} {options} --save m.json -f json")
    assert run("predict m.json loans.csv -f json")["accuracy"] == trained["training_accuracy"]


def test_a_sparse_model_is_saved_and_meets_new_features(run):
    random = np.random.default_rng(0)
    X = random.random((60, 500)) * (random.random((60, 500)) < 0.02)
    X[:30, 3] = 1
    dump_svmlight_file(X, np.arange(60) < 30, "d.svm", zero_based=False)
    Path("new.svm").write_text("1 4:1 900:5\n0 7:0.1\n")
    run("fit d.svm --save m.json --folds 0")
    assert run("predict m.json new.svm") == "1\n0\n"


def test_new_rows_may_lack_the_label_or_the_header_or_be_in_another_order(run):
    run(f"{FIT} --save m.json")
    rows = read_table("loans-new.csv").rows
    assert run("predict m.json loans-new.csv") == "yes\nno\nyes\n"
    for variant in (rows[1:], [row[1:] for row in rows[1:]], [row[::-1] for row in rows]):
        Path("new.csv").write_text("\n".join(map(";".join, variant)))
        assert run("predict m.json new.csv") == "yes\nno\nyes\n"
    run("predict m.json loans-new.csv -o out.xlsx")
    assert read_table("out.xlsx").rows[2] == [*rows[2], "no"]
    Path("new.csv").write_text("age,income,housing\n1,2,owns")
    assert "debt ratio" in run("predict m.json new.csv", 2)


VERSION_1 = {
    "format": "kktlab-svm",
    "version": 1,
    "layout": {
        "names": ["x", "y"],
        "named": True,
        "numeric": [0],
        "categorical": [],
        "label": 1,
        "decimal_mark": ".",
    },
    "preprocessing": {
        "fill": [9],
        "shift": [5],
        "scale": [2],
        "levels": [],
        "mean": None,
        "components": None,
    },
    "classifier": {
        "kernel": {"name": "linear", "gamma": 1, "coef0": 0, "degree": 3},
        "support_vectors": [[-1], [1]],
        "counts": [1, 1],
        "coefficients": [[0.5, -0.5]],
        "intercepts": [0],
    },
    "classes": ["low", "high"],
    "converged": True,
}


def test_version_1_of_the_model_file_still_opens(run):
    Path("m.json").write_text(json.dumps(VERSION_1))
    Path("x.csv").write_text("x\n4.9\n5.1\n?\n")
    assert run("predict m.json x.csv") == "low\nhigh\nhigh\n"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "later version"),
        ("[[-1], [1]]", "[[-1]]", "damaged"),
        ("[[-1], [1]]", '{"data": [1], "indices": [7], "indptr": [0, 1, 1]}', "damaged"),
        ('"linear"', '"other"', "damaged"),
        ('"numeric": [0]', '"numeric": [5]', "damaged"),
        ("[9]", "[NaN]", "damaged"),
        ("{", "", "not a saved model"),
    ],
)
def test_a_damaged_model_is_refused(run, old, new, message):
    Path("m.json").write_text(json.dumps(VERSION_1).replace(old, new))
    assert message in run("predict m.json loans.csv", 2)


def test_tune_draws_and_saves_its_best(run):
    found = run("tune --kernel linear,rbf -C 1,10 --gamma 0.1 --plot g.svg --save m.json -f json")
    assert found["accuracy"] == max(cell["accuracy"] for cell in found["grid"]) > 0.95
    assert "<svg" in Path("g.svg").read_text()
    saved = json.loads(Path("m.json").read_text())
    assert saved["classifier"]["kernel"]["name"] == found["best"]["kernel"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"{FIT} --save loans.csv", "replace the input"),
        (f"{FIT} --save m.json -o m.json", "same name"),
        (f"{FIT} --save nowhere/m.json", "no such folder"),
        (f"{FIT} --kernel linear -C inf", "No hard margin exists"),
        (f"{FIT} --kernel cubic", "linear, poly"),
        (f"{FIT} --gamma wide", "--gamma"),
        ("fit --label 1", "no file"),
        ("tune --degree 2.5", "whole number"),
    ],
)
def test_mistakes_are_explained_and_cost_nothing(run, command, message):
    assert message in run(command, 2)
    assert Path("loans.csv").read_bytes() == (EXAMPLES / "loans.csv").read_bytes()


def write(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines))


def test_an_empty_last_cell_never_shifts_the_columns(run):
    write("d.csv", (f"{i % 2},{i % 2 * 9 + i % 3},{i % 5}" for i in range(30)))
    run("fit d.csv --label first --save m.json")
    write("either.csv", ["1,10,"])  # a label and a gap, or no label and a spare comma
    assert "two ways" in run("predict m.json either.csv", 2)
    write("d.csv", (f"{i % 2 * 9 + i % 3},{i % 5},{i % 2}" for i in range(30)))
    run("fit d.csv --label last --save m.json")
    write("gap.csv", ["10,", "1,"])
    assert run("predict m.json gap.csv").split() == ["1", "0"]


def test_a_first_row_of_known_categories_is_not_a_header(run):
    rows = (
        f"{['smoker', 'never'][i % 2]},{['hot', 'cold', 'wet'][i % 3]},{i % 2}" for i in range(30)
    )
    write("d.csv", ["smoker,weather,class", *rows])
    run("fit d.csv --label class --save m.json")
    write("new.csv", ["smoker,hot", "never,cold", "never,icy"])
    assert run("predict m.json new.csv").split() == ["0", "1", "1"]
    assert "count as none: icy" in " ".join(run("predict m.json new.csv -f text").split())


def test_predictions_keep_the_semicolons_that_decimal_commas_need(run):
    write("d.csv", ["x;c", *(f"{i},5;{'ab'[i > 9]}" for i in range(20))])
    run("fit d.csv --label c --save m.json")
    run("predict m.json d.csv -o out.csv")
    assert Path("out.csv").read_text("utf-8-sig").startswith("x;c;predicted\n0,5;a;a\n")


def test_a_loose_tolerance_does_not_make_an_optimum(run):
    X, y = make_classification(400, random_state=0)
    np.savetxt("d.txt", np.column_stack([y, X]))
    best, loose = (run(f"fit d.txt --label 1 --folds 0 --tol {tol} -f json") for tol in (1e-8, 10))
    assert loose["objective"] < 0.99 * best["objective"]
    assert loose["certificate"]["is_global_optimum"] is False


def test_a_search_goes_on_past_a_setting_with_no_hard_margin(run):
    grid = run("tune --kernel linear -C inf --pca 1,none -f json")["grid"]
    assert [cell["accuracy"] is None for cell in grid] == [True, False]


def test_as_many_folds_as_rows_is_leave_one_out(run):
    X, y = load_wine(return_X_y=True)
    X, y = X[::4, :3], y[::4]
    np.savetxt("few.txt", np.column_stack([y, X]))
    found = run(f"fit few.txt --label 1 --gamma 0.3 --folds {len(y)} -f json")
    pipeline = make_pipeline(StandardScaler(), svm.SVC(gamma=0.3))
    assert found["folds"] == len(y)
    assert found["accuracy"] == cross_val_score(pipeline, X, y, cv=LeaveOneOut()).mean()
