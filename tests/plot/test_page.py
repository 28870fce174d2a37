import json
import re
import shutil
from dataclasses import replace
from html import unescape

import pytest
from pytest import approx

import kktlab as kl
from kktlab.cli import main

CORNER = "min (x-3)^2 + (y-2)^2 s.t. x^2 + y^2 <= 5, x + 2y <= 4, x >= 0, y >= 0"
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


class Player:
    """A reader of the page, who points at places in the problem's own coordinates."""

    def __init__(self, page):
        self.page = page
        self.data = json.loads(page.locator("figure").get_attribute("data-problem"))

    def pixel(self, x, y):
        (x0, y0), (x1, y1) = self.data["window"]
        left, bottom, right, top = self.data["box"]
        u = left + (x - x0) / (x1 - x0) * (right - left)
        v = bottom + (y - y0) / (y1 - y0) * (top - bottom)
        box = self.page.locator(".live").bounding_box()
        scale = box["width"] / float(self.page.locator(".live").get_attribute("viewBox").split()[2])
        return box["x"] + u * scale, box["y"] + v * scale

    def middle(self, selector):
        box = self.page.locator(selector).first.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def drag(self, x, y):
        self.page.mouse.move(*self.middle(".handle"))
        self.page.mouse.down()
        self.page.mouse.move(*self.pixel(x, y), steps=2)
        self.page.mouse.up()

    @property
    def place(self):
        text = self.page.locator(".place").inner_text().replace("−", "-")
        return tuple(map(float, re.search(r"= \((.+?), (.+?)\)", text).groups()))

    @property
    def holds(self):
        """Stationarity, primal feasibility, dual feasibility and slackness."""
        return "".join(text[0] for text in self.page.locator("figcaption li").all_inner_texts())

    @property
    def says(self):
        return self.page.locator("figcaption").inner_text()


@pytest.fixture
def play(browser, tmp_path):
    pages, faults = [], []

    def opened(result, **device):
        result.save(path := tmp_path / f"page{len(pages)}.html")
        pages.append(page := browser.new_page(**device))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda r: r.url == path.as_uri() or faults.append(r.url))
        page.goto(path.as_uri())
        return Player(page)

    yield opened
    for page in pages:
        page.close()
    assert not faults


def test_the_conditions_turn_true_as_the_point_is_dragged_to_the_solution(play):
    reader = play(kl.parse(CORNER).solve())
    # The live layer lines up with the picture under it.
    assert reader.middle("#feasible") == approx(reader.pixel(5**0.5 / 2, 1), abs=3)
    reader.drag(1, 0.5)
    assert reader.place == approx((1, 0.5), abs=0.01) and reader.holds == "✗✓✓✓"
    tip = reader.middle(".live text")  # ∇f = (−4, −3)
    start = reader.pixel(1, 0.5)
    assert (tip[1] - start[1]) / (tip[0] - start[0]) == approx(-3 / 4, abs=0.1)
    reader.drag(1, 1.52)
    x, y = reader.place
    assert x + 2 * y == approx(4, abs=2e-3) and reader.holds == "✗✓✓✓"
    reader.drag(0.01, 0.01)
    assert reader.holds == "✓✓✗✓" and "μ₃ = −6, μ₄ = −4" in reader.says
    reader.drag(2.5, 1.5)
    assert reader.holds[1::2] == "✗✗"
    reader.drag(2.02, 1.02)
    assert reader.place == (2, 1) and reader.holds == "✓✓✓✓"
    assert "μ₁ = 0.3333, μ₂ = 0.6667" in reader.says and "global minimum" in reader.says


def test_the_keyboard_walks_along_a_constraint(play):
    solution = kl.parse("max 3x + 4y s.t. x^2 + y^2 = 25").solve(convention="nocedal-wright")
    reader = play(solution)
    reader.page.get_by_label("Stay in the feasible set").check()
    for _ in range(3):
        reader.page.locator(".handle").press("Shift+ArrowLeft")
    x, y = reader.place
    assert x < 2 and x**2 + y**2 == approx(25, rel=1e-3) and reader.holds == "✗✓✓✓"
    for _ in range(40):
        if reader.holds[0] == "✗":
            reader.page.locator(".handle").press("ArrowRight")
    assert reader.place == (3, 4)
    assert solution.optimizers[0].multipliers["lambda"] * 2 == -1 and "λ = −0.5" in reader.says


def test_on_a_phone_a_tap_moves_the_point_and_a_zero_gradient_gets_no_multiplier(play):
    solution = kl.parse("min x s.t. (x^2 + y^2 - 1)^2 = 0").solve()
    reader = play(solution, viewport={"width": 360, "height": 740}, has_touch=True)
    assert reader.page.evaluate("document.documentElement.scrollWidth") == 360
    assert reader.place == (-1, 0) and reader.holds == "✗✓✓✓"
    reader.page.touchscreen.tap(*reader.pixel(0.61, 0.81))
    assert reader.place == approx((0.6, 0.8), abs=0.02) and reader.holds == "✗✓✓✓"


def test_the_script_evaluates_every_function_as_python_does(play):
    f = (
        "exp(x) + log(y) + x log(x) + sin(x) + cos(y) + tan(x) + asin(x) + acos(x/2) + atan(y)"
        " + sinh(x) + cosh(y) + tanh(x) + abs(x - 1) + max(x, y) + min(x, y) + y^(1/3) + 1/x"
    )
    problem = kl.parse(f"min {f} s.t. x = 1/2, y = 2")
    solution = problem.solve()
    reader = play(solution)
    assert f"f = {float(solution.value):.4g}" in reader.says and reader.holds == "✓✓✓✓"
    for price in solution.optimizers[0].multipliers.values():
        assert f"{float(price):.4g}".replace("-", "−") in reader.says


@pytest.mark.parametrize(
    ("command", "described", "is_live"),
    [
        (["solve", CORNER], "Marked at (2, 1): global minimum", True),
        (["solve", "max xyz s.t. x + y + z = 3, x, y, z >= 0"], "(1, 1, 1): global max", False),
        (["solve", "given a; min x^2 s.t. x >= a"], "against the parameter", False),
        (["verify", CORNER, "x = 0, y = 2"], "Your answer is not correct", True),
        (["dual", "min x^2 + y^2 s.t. x + y >= 1"], "The dual function", False),
    ],
)
def test_each_command_writes_one_small_page_with_a_figure(command, described, is_live, tmp_path):
    main([*command, "-o", str(path := tmp_path / "page.html")])
    page = path.read_text(encoding="utf-8")
    assert path.stat().st_size < 1_000_000
    assert described in unescape(re.search(r'role="img" aria-label="(.*?)"', page, re.DOTALL)[1])
    assert ("data-problem=" in page) == is_live
    assert not re.search(r'(src|href)="(?!#|data:)', page)


def test_a_result_with_no_picture_still_has_its_page():
    page = kl.parse("given a, b; min x^2 s.t. x >= a + b").solve().render("html")
    assert "<math" in page and "<figure" not in page


def test_a_name_stays_text():
    problem = kl.parse("min (x - 1)^2 + y^2 s.t. x + y >= 2")

    statement = replace(problem.statement, objective_name='"></script><b>$')
    assert "<b>" not in kl.Problem(statement).solve().render("html")


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("SVG", b"<?xml"), ("pdf", b"%PDF")]
)
def test_the_plot_command_writes_the_format_of_the_suffix(suffix, start, tmp_path):
    path = tmp_path / f"figure.{suffix}"
    assert main(["plot", "given a; min x^2 s.t. x >= a", "--set", "a=1", "-o", str(path)]) == 0
    assert path.read_bytes().startswith(start)


@pytest.mark.parametrize("arguments", [["-o", "old.txt"], ["-o", "old.png", "--window", "a,b"]])
def test_a_bad_plot_command_leaves_the_old_file(arguments, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (old := tmp_path / arguments[1]).write_text("old")
    assert main(["plot", CORNER, *arguments]) == 2
    assert old.read_text() == "old" and "Error:" in capsys.readouterr().err
