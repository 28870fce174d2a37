"""Every script and notebook in examples/ runs to its end, in a scratch copy of that folder."""

import runpy
import shutil
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    return tmp_path / "examples"


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.glob("*.py")))
def test_a_script_runs_and_shows_something(name, scratch, monkeypatch, capsys):
    before = set(scratch.parent.rglob("*"))
    monkeypatch.setattr(sys, "argv", [name])
    runpy.run_path(str(scratch / name), run_name="__main__")
    assert capsys.readouterr().out or set(scratch.parent.rglob("*")) > before


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.glob("*.ipynb")))
def test_a_notebook_runs_and_shows_something(name, scratch, monkeypatch):
    import nbclient
    import nbformat

    monkeypatch.delenv("MPLBACKEND")  # a kernel draws its figures inline
    notebook = nbformat.read(scratch / name, as_version=4)
    nbclient.execute(notebook, cwd=scratch, timeout=180, kernel_name="python3")
    assert any(cell.get("outputs") for cell in notebook.cells)
