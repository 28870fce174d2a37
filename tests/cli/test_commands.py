"""The command line as a user meets it."""

import io
import json
import os
import signal
import subprocess
import sys
import time

import pytest

import kktlab as kl
from kktlab.cli import COMMANDS, main, output

PROBLEM = "min (x-3)^2 + (y-2)^2 s.t. x + y <= 3, y >= 0"
COMMAND = [sys.executable, "-m", "kktlab"]


@pytest.fixture
def kktlab(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        assert main(arguments) == status
        printed = capsys.readouterr()
        assert not (status and printed.out)
        return printed.err if status else printed.out

    return run


def test_solve_prints_what_the_library_does(kktlab):
    assert kktlab("solve", PROBLEM) == f"{kl.parse(PROBLEM).solve()}\n"


def test_detail_adds_to_the_answer(kktlab):
    answer, working, algebra = (kktlab("solve", PROBLEM, "--detail", d) for d in "013")
    assert working.startswith(answer)
    assert len(answer) < len(working) < len(algebra)


def test_extrema_gives_both_ends(kktlab):
    answer = kktlab("solve", "min x s.t. 17 <= x <= 29", "--extrema", "-d", "0")
    assert "17" in answer
    assert "29" in answer


def test_set_gives_parameters_their_values(kktlab):
    problem = "given a, b; min x^2 s.t. x >= a + b"
    data = json.loads(kktlab("solve", problem, "--set", "a=1/2", "--set", "b = 2.5", "-f", "json"))
    assert (data["status"], data["value"]) == ("optimal", {"exact": "9", "approx": 9})


@pytest.mark.parametrize("b", ["[1/2, -3]", "(0.5,-3)"])
def test_set_reads_vectors_and_matrices(b, kktlab):
    problem = "given A in R^(2x2), b in R^2; over x in R^2; min ||A x - b||^2"
    settings = ("--set", "A=[[1, 0], [0, 2]]", "--set", f"b={b}")
    [point] = json.loads(kktlab("solve", problem, *settings, "-f", "json"))["optimizers"]
    assert [x["exact"] for x in point["coordinates"].values()] == ["1/2", "-3/2"]


def test_derive_follows_the_convention(kktlab):
    problem = "min x^2 s.t. x = 1"
    assert "L = x² + λ(x − 1)" in kktlab("derive", problem)
    assert "L = x² − λ(x − 1)" in kktlab("derive", problem, "--convention", "calculus")
    assert "not all zero" in kktlab("derive", problem, "--fritz-john")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_a_file_and_a_pipe_agree(encoding, kktlab, tmp_path, monkeypatch):
    raw = PROBLEM.replace("<=", "≤").encode(encoding)
    (tmp_path / "my problem.txt").write_bytes(raw)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(raw)))
    assert kktlab("derive", PROBLEM) == kktlab("derive", "my problem.txt") == kktlab("derive", "-")


def test_a_problem_longer_than_any_file_name_is_read(kktlab):
    assert "Lagrangian" in kktlab("derive", "min " + " + ".join(f"x{k}^2" for k in range(60)))


@pytest.mark.parametrize("name", ["problme.txt", "problem", "a/b.kkt", "min cost.txt", r"C:\p.tex"])
def test_a_mistyped_file_name_is_not_a_parse_error(name, kktlab):
    assert f"There is no file {name}." in kktlab("solve", name, status=2)


def test_a_mistyped_file_name_gets_the_nearest_one(kktlab, tmp_path):
    (tmp_path / "problem.txt").write_text(PROBLEM)
    assert "Did you mean problem.txt?" in kktlab("solve", "problme.txt", status=2)


@pytest.mark.parametrize(("name", "format"), [("a.md", "markdown"), ("a.tex", "latex")])
def test_a_file_holds_what_the_format_prints(name, format, kktlab, tmp_path):
    assert kktlab("derive", PROBLEM, "-o", name) == ""
    written = (tmp_path / name).read_text(encoding="utf-8")
    assert written == kktlab("derive", PROBLEM, "--format", format)


def test_the_output_never_replaces_the_problem(kktlab, tmp_path):
    (tmp_path / "p.txt").write_text(PROBLEM)
    assert "would replace" in kktlab("solve", "p.txt", "-o", "./p.txt", status=2)
    assert (tmp_path / "p.txt").read_text() == PROBLEM


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        (["min x^2 +* y"], "^"),
        (["."], "Cannot read"),
        (["min", "x^2", "s.t.", "x=1"], "quotes"),
        ([PROBLEM, "--format", "pdf"], "markdown"),
        ([PROBLEM, "-o", "a.pdf"], ".tex"),
        ([PROBLEM, "-o", "nowhere/a.md"], "Cannot write"),
        ([PROBLEM, "--convention", "mine"], "boyd"),
        ([PROBLEM, "--time-limit", "nan"], "positive"),
        ([PROBLEM, "--time-limit", "0"], "positive"),
        ([PROBLEM, "--detail", "4"], "--detail"),
        ([PROBLEM, "--set", "a=[1, 2"], "NAME=VALUE"),
        ([PROBLEM, "--set", "a"], "NAME=VALUE"),
        ([PROBLEM, "--set", "a=1", "--set", "a=2"], "two values"),
    ],
)
def test_bad_input_is_explained(arguments, cure, kktlab):
    assert cure in kktlab("solve", *arguments, status=2)


def test_an_error_does_not_pass_on_escape_sequences(kktlab):
    assert "\x1b" not in kktlab("solve", "min x \x1b[2J + y", status=2)


def test_a_caret_keeps_its_place_in_ascii():
    stream = io.TextIOWrapper(io.BytesIO(), "ascii")
    output.tell("Here:\n  λ ≤ x² ? 1\n         ^", stream)
    _, line, caret = stream.buffer.getvalue().decode().splitlines()
    assert line[caret.index("^")] == "?"


@pytest.mark.parametrize("command", ["solve", "derive"])
def test_help_has_an_example(command, kktlab):
    assert f"  kktlab {command} " in kktlab(command, "--help")


def test_no_arguments_lists_every_command(kktlab):
    listed = kktlab()
    assert all(f"\n  {name} " in listed for name in COMMANDS)


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_progress_shows_only_on_a_terminal_and_wipes_itself(monkeypatch):
    with output.progress() as report:
        assert report is None
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setattr(output, "_PATIENCE", 1000)
    with output.progress() as report:
        report("Quick work")
    assert terminal.getvalue() == ""
    monkeypatch.setattr(output, "_PATIENCE", 0)
    with output.progress() as report:
        report("Long work")
        for _ in range(1000):
            time.sleep(0 if "Long work" in terminal.getvalue() else 0.01)
    *_, shown, wiped, end = terminal.getvalue().split("\r")
    assert ("Long work" in shown, wiped.strip(), end) == (True, "", "")


def test_ctrl_c_ends_quietly(kktlab, monkeypatch):
    monkeypatch.setattr(kl.Problem, "solve", lambda *_, **__: signal.raise_signal(signal.SIGINT))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert kktlab("solve", PROBLEM, status=130).strip() == ""
    finally:
        signal.signal(signal.SIGINT, previous)


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run([*COMMAND, "derive", PROBLEM], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert run.stderr == b""
    assert run.returncode != 1  # which would say that an answer is wrong


def test_a_small_problem_on_an_old_console_loads_no_heavy_library():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPROFILEIMPORTTIME": "1"}
    run = subprocess.run([*COMMAND, "solve", PROBLEM], capture_output=True, env=environment)
    assert "mu1 >= 0" in run.stdout.decode("ascii")
    loaded = {line.split("|")[-1].strip() for line in run.stderr.decode().splitlines()}
    assert "typer" in loaded
    assert not loaded & {"sympy", "numpy", "scipy", "z3", "matplotlib", "rich", "latex2mathml"}
