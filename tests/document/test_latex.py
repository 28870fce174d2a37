"""LaTeX: pdflatex itself is the judge."""

import re
import shutil
import subprocess

import pytest
from document.samples import CONTROLS, FOREIGN, LONG, MARKUP, ORDINARY, OVERSIZED, equals, quoting

from kktlab.document import Display, Document, Math, Table, listing, say
from kktlab.document.characters import SYMBOLS
from kktlab.document.cutting import latex_parts
from kktlab.document.latex import to_latex
from kktlab.model.expr import Symbol

EVERY_LETTER = " ".join(map(chr, [*range(0x21, 0x250), *range(0x370, 0x400)]))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_everything_compiles_and_stays_on_the_page(tmp_path):
    longer_than_a_page = listing([equals(Symbol("x") + k, k) for k in range(700)])
    blocks = (
        *ORDINARY.blocks,
        *OVERSIZED.blocks,
        *(b for text in (MARKUP, CONTROLS, FOREIGN, "[1] *") for b in quoting(text).blocks),
        say("{}", EVERY_LETTER + " ".join(SYMBOLS)),
        Display(Symbol("ценаé_ñ") ** Symbol("é") + Symbol("ο")),
        Table((("label", longer_than_a_page),)),
        Table((("a", "b", longer_than_a_page),), ("a", "b", "c")),
        Table(()),
    )
    source = to_latex(Document(blocks))
    (tmp_path / "all.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "all.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
    log = (tmp_path / "all.log").read_text(encoding="latin-1")
    assert re.findall("^(?:!|Overfull|Missing character).*", log, re.MULTILINE) == []
    assert run.returncode == 0
    assert r"\input" not in source


def test_symbols_in_prose_become_commands():
    source = to_latex(Document((say("{}", "μ₁ ≤ 5%"),)))
    assert r"\ensuremath{\mu}\ensuremath{{}_{1}} \ensuremath{\le} 5\%" in source


def test_cutting_keeps_every_symbol_in_order():
    formula = equals(LONG, 0).math()
    parts = latex_parts(formula, 30)
    assert len(parts) > 10
    assert " ".join(part.removeprefix("{}") for part in parts) == formula.latex


def test_a_sign_is_not_cut_from_its_relation_nor_a_fraction_in_two():
    formula = Math("x" * 99, r"a b c \le -d e f + \left(\frac{g + h}{2}, i j k\right)")
    assert latex_parts(formula, 3) == [
        "a b c",
        r"{}\le -d e f",
        r"{}+ \bigl(\frac{g + h}{2},",
        r"i j k\bigr)",
    ]
