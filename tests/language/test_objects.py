"""A problem made of SymPy objects is the problem that the matching text states."""

import pytest
import sympy as sp

import kktlab as kl

x, y, a = sp.symbols("x y a")
p, q = sp.symbols("p q", positive=True)
n, m = sp.symbols("n m", integer=True, positive=True)
i, j = sp.symbols("i j", integer=True)
u, c = sp.IndexedBase("u"), sp.IndexedBase("c")
A, v, b = sp.MatrixSymbol("A", m, n), sp.MatrixSymbol("v", n, 1), sp.MatrixSymbol("b", m, 1)
ARRAYS = "given A in R^(m x n), b in R^m; over v in R^n; "
e, xy, lam = sp.symbols(r"e xy \lambda")

CASES = {
    "min x^2 + y^2 s.t. x + y >= 1": lambda: kl.minimize(x**2 + y**2, subject_to=[x + y >= 1]),
    "max x y s.t. x + y = 1": lambda: kl.maximize(x * y, sp.Eq(x + y, 1)),
    "max x y s.t. x + y = 1, x >= 0.1": lambda: kl.maximize("xy", ["x + y = 1", x >= 0.1]),
    "min x s.t. x >= 1 [mu], y = x [nu]": lambda: kl.minimize(x, {"mu": x >= 1, "nu": "y = x"}),
    "min x s.t. x >= 0, x <= 1": lambda: kl.minimize(x, (x >= 0) & (x <= 1)),
    "min abs(x) + max(x, y)": lambda: kl.minimize(sp.Abs(x) + sp.Max(x, y)),
    "given a; over y, x; min a x + y": lambda: kl.minimize(a * x + y, over=[y, x], given=a),
    "given a > 0; min a x^2": lambda: kl.minimize(a * x**2, given=[a > 0]),
    "min p + q s.t. p > 0, q > 0": lambda: kl.minimize(p + q, [p >= 0]),
    "given p > 0; min p x^2": lambda: kl.minimize(p * x**2, given=[p]),
    "over e, xy; min e xy + exp(1)": lambda: kl.minimize(e * xy + sp.E),
    "min lambda^2": lambda: kl.minimize(lam**2),
    "min u_0^2 + u_1^2": lambda: kl.minimize(u[0] ** 2 + u[1] ** 2),
    "given c in R^n; min sum_{i=1}^n c_i u_i s.t. u_i >= 0": lambda: kl.minimize(
        sp.Sum(c[i] * u[i], (i, 1, n)), u[i] >= 0, given=[c]
    ),
    "min sum_{i=1}^n i exp(u_i) s.t. u_1 = 2": lambda: kl.minimize(
        sp.Sum((i + 1) * sp.exp(u[i]), (i, 0, n - 1)), sp.Eq(u[0], 2)
    ),
    "min sum_{i=1}^m sum_{j=1}^n u_ij^2": lambda: kl.minimize(
        sp.Sum(u[i, j] ** 2, (j, 1, n), (i, 1, m))
    ),
    ARRAYS + "min v^T v s.t. A v = b, v_1 >= 0": lambda: kl.minimize(
        v.T * v, [sp.Eq(A * v, b), v[0, 0] >= 0], over=v, given=[A, b]
    ),
    ARRAYS + "min v^T v s.t. A v <= b": lambda: kl.minimize(v.T * v, "A v <= b", given=[A, b]),
    "min x^2 + y^2 s.t. (x, y) = (1, 2)": lambda: kl.minimize(
        sp.Matrix([x, y]).T * sp.Matrix([x, y]),
        sp.Eq(sp.Matrix([x, y]), sp.Matrix([1, 2]), evaluate=False),
    ),
}


@pytest.mark.parametrize("text", CASES)
def test_objects_state_what_the_text_does(text):
    assert CASES[text]().statement == kl.parse(text).statement


@pytest.mark.parametrize(
    ("reason", "objective", "constraints"),
    [
        ("Eq", x, [x + y == 1]),
        ("Eq", x, x + y == 1),
        ("assumptions", p, [p < 0]),
        ("integer", n**2, []),
        ("nonzero", sp.Symbol("z", nonzero=True), []),
        ("both called p", p + sp.Symbol("p"), []),
        ("both called", sp.Symbol("x1") + sp.Symbol("x_1"), []),
        ("cannot be a name", sp.Symbol("x + 1"), []),
        ("cannot work with", sp.floor(x), []),
        ("cannot work with", sp.Function("f")(x), []),
        ("cannot work with", x + sp.I, []),
        ("cannot work with", x, [(x > 1) | (x < 0)]),
        ("needs a relation", x, [x + y]),
        ("cannot read a function", lambda t: t, []),
    ],
)
def test_what_cannot_be_stated_is_refused(reason, objective, constraints):
    with pytest.raises(kl.KKTLabError, match=reason):
        kl.minimize(objective, constraints)
