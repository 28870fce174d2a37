"""The page: text stays text, and a real browser fits it on a phone."""

import re
import shutil
from html import escape

import pytest
from document.samples import MARKUP, ORDINARY, OVERSIZED, Result, quoting

from kktlab.document import Display, Document, Math
from kktlab.document.html import to_html


def test_words_stay_words():
    page = to_html(quoting(MARKUP + '"'))
    assert "<script" not in page
    assert page.count(escape(MARKUP + '"')) >= 11


@pytest.mark.parametrize("latex", [r"\text{<script>a</script>}", r"\href{https://a.invalid}{b}"])
def test_a_formula_brings_no_markup(latex):
    assert not re.search("<script|https:", to_html(Document((Display(Math("", latex)),))))


def test_the_figure_stands_between_the_answer_and_the_working():
    class Drawn(Result):
        def html_figure(self):
            return "<figure>own</figure>"

    assert re.search(
        r"</header>\s*<figure>own</figure>\s*<section>", Drawn(ORDINARY).render("html")
    )
    page = Drawn(ORDINARY).render("html", figure="<figure>given</figure>")
    assert re.findall("<figure>(.*)</figure>", page) == ["given"]


def test_the_page_works_offline_on_a_phone(tmp_path):
    from playwright.sync_api import Error, sync_playwright

    path = tmp_path / "page.html"
    Result(Document(ORDINARY.blocks + OVERSIZED.blocks)).save(path)
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        except Error:
            pytest.skip("Chromium is not installed")
        page, requests = browser.new_page(viewport={"width": 360, "height": 700}), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        assert requests == [path.as_uri()]
        assert page.title() == "Minimum 2 at (2, 1)"
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        above, below = (page.locator("mfrac").first.locator(tag) for tag in ("mi", "mn"))
        assert above.bounding_box()["y"] < below.bounding_box()["y"]
        assert page.get_by_text("Done.").is_visible()
        page.locator("summary").first.click()
        assert not page.get_by_text("Done.").is_visible()
        browser.close()
