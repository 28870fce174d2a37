"""Markdown, read back by an independent parser."""

import re
from html import unescape

import pytest
from document.samples import MARKUP, ORDINARY, OVERSIZED, quoting
from markdown_it import MarkdownIt

from kktlab.document import Document, Math, Table, say
from kktlab.document.markdown import to_markdown


def read_back(document):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(to_markdown(document))


def test_the_structure_survives():
    html = read_back(ORDINARY)
    assert re.findall("<h3>(.*)</h3>", html) == ["Problem", "Cases", "Algebra"]
    assert r"$\mu_{1} = 0$, $\mu_{2} = -4$</td>" in html
    assert re.search(r"(?s)<li>.*Suppose.*\$\$\\frac\{x\}\{2\} = 3\$\$.*<ul>.*Done", html)


@pytest.mark.parametrize("text", [MARKUP, "1. one", "- two", "---", "===", "> x", "a_b ~~c~~ #"])
def test_words_stay_words(text):
    html = read_back(quoting(text))
    assert re.findall(r"<\w+", html.replace("<span>", "")) == re.findall(
        r"<\w+", read_back(quoting("plain"))
    )
    assert unescape(re.sub("<[^>]*>", "", html)).count(text) == 11


def test_markdown_finds_nothing_of_its_own_in_a_formula():
    latex = r"\mathit{ab}_{1} + x_{2} <y, \|w\| |x|^* f^* \{a\,b\} [c](d) \\ z"
    document = Document((Table(((Math("", latex), "last"),)),))
    [formula] = re.findall(r"\$.*\$", to_markdown(document))
    assert f"{formula}</td>" in read_back(document)
    assert "last" in read_back(document)


def test_neighbouring_formulas_do_not_make_a_double_dollar():
    a = Math("a", "a")
    assert to_markdown(Document((say("{}{} [{}]", a, a, a),))) == "$a a$ $[a]$"


def test_a_long_formula_is_cut_so_that_it_can_wrap():
    paragraph = to_markdown(Document(OVERSIZED.blocks[1].blocks))
    assert 1 < max(map(len, paragraph.split("$ $"))) < 80
