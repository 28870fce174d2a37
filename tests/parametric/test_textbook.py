"""Exercises from microeconomics, finance and geometry, against the answers that books derive."""

import pytest
import sympy as sp

import kktlab as kl

PRICES = "given p > 0, q > 0, m > 0"
BUDGET = "s.t. p x + q y <= m"
INPUTS = "given w > 0, r > 0, Q > 0"
RISKS = "given s > 0, t > 0, -1 < c < 1; min s^2 x^2 + t^2 y^2 + 2 c s t x y s.t. x + y = 1"

# One regime: the problem, a variable, and its formula exactly as it should be printed.
FORMULAS = [
    (f"{PRICES}, 0 < a < 1; max x^a y^(1 - a) {BUDGET}", "x = am/p"),
    (f"{PRICES}, a > 0, b > 0; max x^a y^b {BUDGET}", "x = am/(p(a + b))"),
    (f"{PRICES}, 0 < a < 1; max a log(x) + (1 - a) log(y) {BUDGET}", "y = m(1 - a)/q"),
    (f"{PRICES}; max x^0.3 y^0.7 {BUDGET}", "x = 3m/(10p)"),
    (f"{PRICES}; max sqrt(x) + sqrt(y) {BUDGET}", "x = mq/(p(p + q))"),
    (f"{PRICES}; max x y s.t. p x + q y = m", "x = m/(2p)"),
    (f"{PRICES}, a > 0, b > 0; max min(x/a, y/b) {BUDGET}", "x = am/(ap + bq)"),
    (
        f"{PRICES}, s > 1; max (x^(1 - 1/s) + y^(1 - 1/s))^(s/(s - 1)) {BUDGET}",
        "x = m/(p^s·q^(1 - s) + p)",
    ),
    (f"{INPUTS}; min w L + r K s.t. sqrt(K L) >= Q, K >= 0, L >= 0", "K = Q√(w/r)"),
    (f"{INPUTS}, a > 0, b > 0; min w L + r K s.t. min(a K, b L) >= Q", "K = Q/a"),
    (f"{INPUTS}, 0 < a < 1; min w L + r K s.t. K^a L^(1 - a) >= Q", "K = Q(aw/(r(1 - a)))^(1 - a)"),
    ("given p > 0, w > 0, 0 < a < 1; max p L^a - w L", "L = (ap/w)^(1/(1 - a))"),
    ("given p > 0, w > 0, r > 0; max p K^(1/3) L^(1/3) - w L - r K", "K = p³/(27r²w)"),
    ("given c > 0, k > 1; max (p - c) p^(-k) s.t. p > 0", "p = ck/(k - 1)"),
    ("given F > 0, c > 0, d > 0; min (F + c q + d q^2)/q s.t. q > 0", "q = √(F/d)"),
    ("given W > 0, r > 0, b > 0; max log(x) + b log(y) s.t. x + y/(1 + r) = W", "x = W/(1 + b)"),
    ("given w > 0, k > 0; max c - h^(1 + 1/k)/(1 + 1/k) s.t. c = w h, h >= 0", "h = wᵏ"),
    ("given D > 0, K > 0, h > 0; min D K/Q + h Q/2 s.t. Q > 0", "Q = √(2DK/h)"),
    ("given b > 0, c > 0; max p exp(-b p) - c exp(-b p)", "p = c + 1/b"),
    ("given 0 < a < b; max atan(b/x) - atan(a/x) s.t. x > 0", "x = √(ab)"),
    (RISKS, "x = t(t - cs)/(s² + t² - 2cst)"),
    ("given a > 0, b > 0; max (a x + b y)/sqrt(x^2 + y^2) s.t. x + y = 1", "x = a/(a + b)"),
    ("given 0 < k < n; max k log(p) + (n - k) log(1 - p)", "p = k/n"),
    ("given R > 0, V > 0; max V^2 r/(R + r)^2 s.t. r >= 0", "r = R"),
    ("given V > 0; min 2 pi r^2 + 2 pi r h s.t. pi r^2 h = V, r >= 0", "r = (V/(2π))^(1/3)"),
    ("given A > 0; max x y z s.t. 2xy + 2yz + 2xz = A, x, y, z >= 0", "x = √(A/6)"),
    ("given V > 0; min x y + 2 x z + 2 y z s.t. x y z = V, x, y, z > 0", "x = (2V)^(1/3)"),
    ("given a > 0; max x (a - 2x)^2 s.t. 0 <= x <= a/2", "x = a/6"),
    ("given P > 0; max 2 r h + pi r^2/2 s.t. 2h + 2r + pi r = P, r, h >= 0", "r = P/(π + 4)"),
    ("given R > 0; max pi r^2 h/3 s.t. r^2 + (h - R)^2 = R^2, r, h >= 0", "h = 4R/3"),
    ("given s > 0; max sqrt(s(s - a)(s - b)(s - c)) s.t. a + b + c = 2s, a, b, c <= s", "a = 2s/3"),
    ("given a > 0, b > 0; min x y/2 s.t. a/x + b/y = 1, x, y > 0", "x = 2a"),
    ("given a > 0, b, c; min x^2 + y^2 s.t. a x + b y = c", "x = ac/(a² + b²)"),
    ("given a > 0, b > 0, c > 0; min sqrt(x^2 + a^2) + sqrt((x - c)^2 + b^2)", "x = ac/(a + b)"),
    ("given v > 0, g > 0; max v^2 sin(2t)/g s.t. 0 <= t <= pi/2", "t = π/4"),
]

# Several regimes: the start of each line of the answer, in order.
REGIMES = [
    (
        "given p > 0, m > 0; max log(x) + y s.t. p x + y <= m, y >= 0",
        "If m ≥ 1: maximum m - log(p) - 1 at x = 1/p, y = m - 1.",
        "If m < 1: maximum log(m/p) at x = m/p, y = 0.",
    ),
    (
        f"{PRICES}; max x + 2y {BUDGET}, x, y >= 0",
        "If q < 2p: maximum 2m/q at x = 0, y = m/q.",
        "If q > 2p: maximum m/p at x = m/p, y = 0.",
        "If q = 2p: maximum 2m/q at x = 0, y = m/q and at x = m/p, y = 0, and at every point",
    ),
    (
        f"{PRICES}, 0 < a < 1, g > 0; max a log(x - g) + (1 - a) log(y) {BUDGET}",
        "If m > gp: maximum a log(a(m - gp)/p) + (1 - a) log((1 - a)(m - gp)/q) at",
        "If m ≤ gp: the problem is infeasible.",
    ),
    (
        "given 0 < p < 1; max p log(1 + f) + (1 - p) log(1 - f) s.t. f >= 0",
        "If p ≥ 1/2: maximum p log(2p) + (1 - p) log(2(1 - p)) at f = 2p - 1.",
        "If p < 1/2: maximum 0 at f = 0.",
    ),
    (
        "given p > 0, w > 0, r > 0; max p sqrt(K L) - w L - r K s.t. K, L >= 0",
        "If p² ≤ 4rw: maximum 0 at K = 0, L = 0.",
        "If p² > 4rw: the objective is unbounded above.",
    ),
    (
        "given 0 <= k <= n, n > 0; max k log(p) + (n - k) log(1 - p)",
        "If k > 0 and n > k: maximum k log(k/n) + (n - k) log((n - k)/n) at p = k/n.",
        "If k = 0 or n = k: the supremum 0 is not attained.",
    ),
    (
        "given b, r, u, v > 0; max log(x) + b log(y) s.t. x + y/(1 + r) = u + v/(1 + r), x <= u",
        "If v ≤ bu(1 + r): maximum",
        "If v > bu(1 + r): maximum log(u) + b log(v) at x = u, y = v.",
    ),
    (
        "given a > 0; min x log(x) - a x s.t. x <= 2",
        "If a ≤ 1 + log(2): minimum -e^(a - 1) at x = e^(a - 1).",
        "If a > 1 + log(2): minimum 2(log(2) - a) at x = 2.",
    ),
    (
        "given a > 0; min exp(x) - a x s.t. 0 <= x <= 1",
        "If a < 1: minimum 1 at x = 0.",
        "If 1 ≤ a ≤ e: minimum a - a log(a) at x = log(a).",
        "If a > e: minimum e - a at x = 1.",
    ),
    (
        "given C > 0; min (u - 3)^2 + (v - 4)^2 s.t. u^2 + v^2 <= C",
        "If C ≥ 25: minimum 0 at u = 3, v = 4.",
        "If C < 25: minimum (5 - √C)² at u = 3√C/5, v = 4√C/5.",
    ),
    (
        "given a; min a x + 1/x s.t. x > 0",
        "If a < 0: the objective is unbounded below.",
        "If a = 0: the infimum 0 is not attained.",
        "If a > 0: minimum 2√a at x = 1/√a.",
    ),
    (
        "given a; min (x - a)^2 + y^2 s.t. x^2/4 + y^2 = 1",
        "If a < -3/2: minimum (a + 2)² at x = -2, y = 0.",
        "If -3/2 ≤ a ≤ 3/2: minimum (3 - a²)/3 at x = 4a/3",
        "If a > 3/2: minimum (a - 2)² at x = 2, y = 0.",
    ),
    (
        "given a, b, c; min x^2 + y^2 s.t. a x + b y = c",
        "If a² + b² > 0: minimum c²/(a² + b²)",
        "If a = 0, b = 0 and c = 0: minimum 0 at x = 0, y = 0.",
        "If a = 0, b = 0 and c ≠ 0: the problem is infeasible.",
    ),
]


def solve(text, **options):
    return kl.parse(text).solve(time_limit=120, **options)


def answer(solution):
    return [str(block).replace("−", "-") for block in solution.document().blocks]


@pytest.mark.parametrize(("text", "formula"), FORMULAS)
def test_the_optimiser_is_written_as_in_a_book(text, formula):
    solution = solve(text, detail=0)
    assert solution.status == "optimal"
    assert any(formula + end in answer(solution)[0] for end in ",.")


@pytest.mark.parametrize("case", REGIMES, ids=lambda case: case[0])
def test_each_regime_has_its_condition(case):
    text, *lines = case
    solution = solve(text, detail=0)
    assert solution.status == "parametric"
    found = answer(solution)
    assert len(found) == len(lines)
    assert [line[: len(start)] for line, start in zip(found, lines, strict=True)] == lines


def test_ces_demand_holds_on_both_sides_of_zero():
    solution = solve(f"{PRICES}, r < 1, 0 < a < 1; max (a x^r + (1 - a) y^r)^(1/r) {BUDGET}")
    usual, undefined = solution.regimes
    p, q, m, r, a = sp.symbols("p q m r a")
    assert (usual.condition, undefined.status) == (sp.Ne(r, 0), "infeasible")
    s = 1 / (1 - r)
    demand = m * (a / p) ** s / (a**s * p ** (1 - s) + (1 - a) ** s * q ** (1 - s))
    for rho in (-2.5, 0.4):
        data = {p: 2, q: 3, m: 5, a: 0.3, r: rho}
        assert float(usual.points[0]["x"].subs(data)) == pytest.approx(float(demand.subs(data)))


def test_snells_law_is_stated_though_it_has_no_formula():
    solution = solve("given a, b, d, u, v > 0; min sqrt(a^2 + x^2)/u + sqrt(b^2 + (d - x)^2)/v")
    assert solution.status == "unknown"
    assert solution.value is sp.nan
    assert "x/(√(a² + x²)u) = (d - x)/(√(b² + (d - x)²)v)" in answer(solution)[0]
    assert "convex" in answer(solution)[0]


def test_a_ratio_is_not_said_to_be_convex_in_disguise():
    # No increasing function of a ratio of linear functions is convex.
    solution = solve("given a > 0; min (x + a)/(y + 1) s.t. x >= 0, 0 <= y <= 1")
    assert solution.value == sp.Symbol("a") / 2
    assert "denominator is cleared" in str(solution.reason)


def test_no_letter_is_added_only_to_be_taken_away():
    solution = solve("given a, b > 0; max x (a - 2x)(b - 2x) s.t. 0 <= 2x <= a, 2x <= b", detail=0)
    assert answer(solution)[0].startswith("Maximum (2(a² + b² - ab)^(3/2) + 3ab² + 3a²b - 2a³")


def test_a_convex_problem_without_slaters_condition_has_a_gap():
    g = kl.parse("min exp(-x) s.t. x^2/y <= 0, y > 0").dual_function(time_limit=120)
    assert (g.value, g.gap) == (0, 1)


def test_mirror_images_are_both_listed():
    solution = solve("given k > 0; min x^2 + y^2 s.t. x y = k")
    root = sp.sqrt(sp.Symbol("k"))
    assert [point["x"] for point in solution.optimizers] == [root, -root]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("min 2πr² + 2πrh s.t. πr²h = 16π, r > 0", 24 * sp.pi),
        ("min 2πr² + 2πrh s.t. πr²h >= 1000, h <= 8, r >= 0", 250 + 80 * sp.sqrt(5 * sp.pi)),
        ("min x^2 + y^2 s.t. x + log(2) y >= e", sp.E**2 / (1 + sp.log(2) ** 2)),
    ],
)
def test_a_constant_such_as_pi_stays_exact(text, value):
    solution = solve(text)
    assert type(solution).__name__ == "Solution"
    assert solution.status == "optimal"
    assert not solution.value.has(sp.Float)
    assert abs(sp.N(solution.value - value, 40)) < 1e-30
    assert all(c.is_number for c in solution.optimizers[0].values())
