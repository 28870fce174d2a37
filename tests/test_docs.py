"""Every example in the README and the docs runs, and prints what the page says it does.

A page's ```pycon blocks are doctests that share their names. In a ```console block each
`$ kktlab ...` line runs and each `$ cat FILE` is compared with the file; `...` elides output.
"""

import doctest
import io
import re
import shlex
import shutil
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

from kktlab.cli import main

ROOT = Path(__file__).parent.parent
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
BLOCK = re.compile(r"^( *)```(pycon|console)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")))
    if BLOCK.search(page.read_text(encoding="utf-8"))
]


def commands(block):
    """Yield each command's words and its output. Quotes and backslashes continue a line."""
    for entry in re.split(r"^ *\$ ", block, flags=re.MULTILINE)[1:]:
        typed = re.match(r"""(?:"[^"]*"|'[^']*'|\\\n|[^\n])*""", entry)[0]
        yield shlex.split(typed.replace("\\\n", " "), comments=True), entry[len(typed) + 1 :]


def run(words):
    if words[0] == "cat":
        return "".join(Path(name).read_text(encoding="utf-8") for name in words[1:]), 0
    assert words[0] == "kktlab", f"only kktlab and cat can be run, not {words[0]}: use ```sh"
    printed = io.StringIO()
    with redirect_stdout(printed), redirect_stderr(printed):
        status = main(words[1:])
    return printed.getvalue(), status


def console_faults(block):
    for words, shown in commands(block):
        printed, status = run(words)
        # A command shown without its output must at least succeed.
        if not (
            doctest.OutputChecker().check_output(shown, printed, FLAGS) if shown else not status
        ):
            yield f"$ {shlex.join(words)}\nExpected:\n{shown}\nGot (status {status}):\n{printed}"


def faults(page):
    text, names, found = page.read_text(encoding="utf-8"), {}, []
    for block in BLOCK.finditer(text):
        if block[2] == "console":
            found += console_faults(block[3])
            continue
        line = text.count("\n", 0, block.start(3))
        test = doctest.DocTestParser().get_doctest(block[3], names, page.name, str(page), line)
        runner = doctest.DocTestRunner(optionflags=FLAGS, verbose=False)
        runner.run(test, out=found.append, clear_globs=False)
        names = test.globs
    return found


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    if (ROOT / "examples").exists():
        shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    monkeypatch.setenv("COLUMNS", "80")
    return tmp_path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_print_what_the_page_shows(page, scratch):
    if found := faults(page):
        pytest.fail("\n".join(found), pytrace=False)


@pytest.mark.parametrize(
    ("block", "count"),
    [
        ("```pycon\n>>> a = 2\n```\n```pycon\n>>> a + 1\n3\n```", 0),
        ("```pycon\n>>> 1 + 1\n3\n```", 1),
        ('```console\n$ kktlab derive \\\n "min\nx^2"\n...\nLagrangian L = x²\n...\n```', 0),
        ('```console\n$ kktlab derive "min x^2"\n...\nLagrangian L = x³\n...\n```', 1),
        ("```console\n$ kktlab derive missing.txt\n```", 1),
    ],
)
def test_a_wrong_example_is_noticed(block, count, scratch):
    (scratch / "page.md").write_text(block, encoding="utf-8")
    assert len(faults(scratch / "page.md")) == count
