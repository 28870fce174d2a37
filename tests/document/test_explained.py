"""What every result can do."""

import json
import math
import os

import pytest
from document.samples import CONTROLS, ORDINARY, Result, quoting

from kktlab.document.explained import FORMATS
from kktlab.errors import KKTLabError

RESULT = Result(ORDINARY, [1.5, math.inf, {"a": (math.nan, -math.inf)}])


def test_a_prompt_shows_the_answer_even_for_a_dataclass():
    assert repr(RESULT) == str(RESULT) == RESULT.render()
    assert repr(RESULT).startswith("Minimum 2 at (2, 1).")


def test_a_notebook_gets_mathematics_to_typeset():
    from IPython.core.formatters import DisplayFormatter

    shown, _ = DisplayFormatter().format(RESULT)
    assert shown["text/markdown"].startswith("Minimum $2$ at")
    assert shown["text/plain"] == str(RESULT)


def test_json_is_strict():
    assert json.loads(RESULT.render("json")) == {"data": [1.5, None, {"a": [None, None]}]}


@pytest.mark.parametrize("format", FORMATS)
def test_no_format_carries_control_characters(format):
    assert Result(quoting(CONTROLS), CONTROLS).render(format).replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("name", "format"),
    [("a.txt", "text"), ("a.md", "markdown"), ("a.TEX", "latex"), ("a.html", "html")],
)
def test_the_suffix_chooses_the_format(name, format, tmp_path):
    RESULT.save(tmp_path / name)
    assert (tmp_path / name).read_text(encoding="utf-8") == RESULT.render(format) + "\n"


def test_an_unknown_format_names_the_known_ones(tmp_path):
    with pytest.raises(KKTLabError, match="markdown"):
        RESULT.render("pdf")
    with pytest.raises(KKTLabError, match=r"\.tex"):
        RESULT.save(tmp_path / "a.pdf")
    assert not list(tmp_path.iterdir())


def test_a_failed_save_leaves_the_old_file(tmp_path):
    path = tmp_path / "a.html"
    path.write_text("old")
    with pytest.raises(UnicodeEncodeError):
        RESULT.save(path, figure="\ud800")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="there are no named pipes here")
def test_only_an_ordinary_file_is_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe.txt")
    with pytest.raises(KKTLabError, match="not an ordinary file"):
        RESULT.save(tmp_path / "pipe.txt")
    assert (tmp_path / "pipe.txt").is_fifo()
