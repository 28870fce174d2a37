"""Problems that courses dualise, each with data small enough to solve exactly."""

MATRIX = "given A in R^(m x n), b in R^m\n"
COSTS = MATRIX + "given c in R^n\n"
LABELLED = "given x_i in R^d, y_i in {-1, 1} for i = 1..N\n"
TARGETS = "given x_i in R^d, y_i in R for i = 1..N\n"
POINTS = "given x_i in R^d for i = 1..N\n"
MARGINS = "y_i (w^T x_i + b) >= 1 - xi_i for i = 1..N [lambda]\nxi_i >= 0 for i = 1..N [mu]"
SOFT = LABELLED + "given C > 0\nover w in R^d, b in R, xi in R^N\n"
X = "over x in R^n\n"

WIDE = {"A": [[1, 2, 1], [3, 1, -1]], "b": [4, 5]}
TALL = {"A": [[1, 0], [1, 1], [1, 3]], "b": [1, 3, 2]}
PLANT = {"A": [[1, 0], [0, 2], [3, 2]], "b": [4, 12, 18], "c": [3, 5]}
CLOUD = {"x": [[0, 0], [2, 2], [2, 0], [1, 2]]}
CLASSES = {"x": [[0, 0], [2, 2], [2, 0], [1, 1]], "y": [-1, -1, 1, 1]}
LINE = {"x": [[0], [1], [3]], "y": [1, 3, 2]}
DEFINITE = [[2, 1, 0], [1, 3, 1], [0, 1, 4]]

# name: (text, data)
AT_ANY_SIZE = {
    "lp-standard": (COSTS + X + "min c^T x s.t. A x = b, x >= 0", WIDE | {"c": [2, 3, 1]}),
    "lp-production": (COSTS + X + "max c^T x s.t. A x <= b, x >= 0", PLANT),
    "lp-inequality": (COSTS + X + "min -c^T x s.t. A x <= b", PLANT),
    "lp-diet": (COSTS + X + "min c^T x s.t. A x >= b, x >= 0", PLANT),
    "lp-box": (
        COSTS + "given l in R^n, u in R^n\n" + X + "min c^T x s.t. A x = b, l <= x <= u",
        WIDE | {"c": [2, 3, 1], "l": [0, 0, 0], "u": [2, 2, 1]},
    ),
    "lp-indexed": (
        COSTS + X + "max sum_j c_j x_j\ns.t. sum_j A_{i,j} x_j <= b_i for i = 1..m\n"
        "x_j >= 0 for j = 1..n",
        PLANT,
    ),
    "matrix-game": (
        "given A in R^(m x n)\nover x in R^n, t in R\nmin t s.t. A x <= t, sum_j x_j = 1, x >= 0",
        {"A": [[1, -1], [-2, 3]]},
    ),
    "knapsack": (
        "given v in R^n, w in R^n, W > 0\n" + X + "max v^T x s.t. w^T x <= W, 0 <= x <= 1",
        {"v": [6, 5, 2], "w": [3, 4, 1], "W": 5},
    ),
    "assignment": (
        "given c in R^(n x n)\nover x in R^(n x n)\nmin sum_i sum_j c_{i,j} x_{i,j}\n"
        "s.t. sum_j x_{i,j} = 1 for i = 1..n\nsum_i x_{i,j} = 1 for j = 1..n\nx >= 0",
        {"c": [[4, 1], [2, 3]]},
    ),
    "transport-by-ones": (
        "given C in R^(m x n), r in R^m, c in R^n\nover P in R^(m x n)\n"
        "min <C, P> s.t. P 1 = r, 1^T P = c^T, P >= 0",
        {"C": [[1, 2, 4], [3, 1, 1]], "r": [4, 6], "c": [5, 3, 2]},
    ),
    "value-at-risk": (
        "given l in R^n, 0 < a < 1\nover t in R\nmin t + 1/((1 - a) n) sum_i max(0, l_i - t)",
        {"l": [1, 5, 3, 2], "a": 0.6},
    ),
    "log-utility": (
        "given m>0,0<a<1\nmax a log(x) + (1 - a) log(y) s.t. x + y <= m",
        {"m": 2, "a": 0.25},
    ),
    "reverse-entropy": (
        "given p_i > 0 for i = 1..n\n" + X + "min sum_i p_i log(p_i/x_i) s.t. sum_i x_i = 1",
        {"p": [1, 2]},
    ),
    "least-squares-in-a-ball": (MATRIX + X + "min ||A x - b||^2 s.t. ||x||^2 <= 1", TALL),
    "network-flow": (
        "given c in R^(n x n), b in R^n\nover f in R^(n x n)\nmin sum_i sum_j c_{i,j} f_{i,j}\n"
        "s.t. sum_j f_{i,j} - sum_j f_{j,i} = b_i for i = 1..n\nf >= 0",
        {"c": [[1, 1, 5], [2, 1, 1], [3, 3, 1]], "b": [2, 0, -2]},
    ),
    "qp": (
        COSTS
        + "given Q in R^(n x n) positive definite\n"
        + X
        + "min 1/2 x^T Q x + c^T x s.t. A x >= b",
        WIDE | {"Q": DEFINITE, "c": [1, -2, 3]},
    ),
    "qp-singular": (
        COSTS
        + "given Q in R^(n x n) positive semidefinite\n"
        + X
        + "min 1/2 x^T Q x + c^T x s.t. A x = b, x >= 0",
        WIDE | {"Q": [[1, 1, 0], [1, 1, 0], [0, 0, 0]], "c": [1, -2, 3]},
    ),
    "qcqp": (
        "given P in R^(n x n) positive definite, Q in R^(n x n) positive semidefinite, c in R^n\n"
        + X
        + "min 1/2 x^T P x + c^T x s.t. 1/2 x^T Q x <= 1",
        {"P": [[2, 0], [0, 2]], "Q": [[1, 1], [1, 1]], "c": [-4, -2]},
    ),
    "trust-region": (
        "given P in R^(n x n) positive definite, c in R^n\n"
        + X
        + "min 1/2 x^T P x + c^T x s.t. x^T x <= 1",
        {"P": [[2, 0], [0, 2]], "c": [-3, -4]},
    ),
    "ellipsoid": (
        "given P in R^(n x n) positive definite, c in R^n\n" + X + "min c^T x s.t. x^T P x <= 1",
        {"P": [[2, 1], [1, 2]], "c": [1, 2]},
    ),
    "ball-and-halfspaces": (
        COSTS + X + "min c^T x s.t. A x <= b, x^T x <= 4",
        {"A": [[-1, 0]], "b": [1], "c": [1, 1]},
    ),
    "idle-ball": (
        COSTS + X + "min c^T x s.t. A x <= b, x^T x <= 4",
        {"A": [[-1]], "b": [1], "c": [1]},
    ),
    "norm-ball": (
        "given c in R^n, r > 0\n" + X + "max c^T x s.t. ||x|| <= r",
        {"c": [3, 4], "r": 2},
    ),
    "socp": (
        COSTS + "given f in R^n, h\n" + X + "min c^T x s.t. ||A x + b|| <= f^T x + h",
        {"A": [[1, 0], [0, 1]], "b": [1, 0], "c": [3, 4], "f": [0, 0], "h": 1},
    ),
    "least-norm": (MATRIX + X + "min x^T x s.t. A x = b", WIDE),
    "least-2-norm": (MATRIX + X + "min ||x|| s.t. A x = b", WIDE),
    "least-4-norm": (MATRIX + X + "min ||x||_4 s.t. A x = b", {"A": [[1, 8]], "b": [17]}),
    "least-max-norm": (MATRIX + X + "min ||x||_inf s.t. A x = b", WIDE),
    "least-squared-1-norm": (
        MATRIX + X + "min 1/2 ||x||_1^2 s.t. A x = b",
        {"A": [[1, 2]], "b": [3]},
    ),
    "basis-pursuit": (MATRIX + X + "min ||x||_1 s.t. A x = b", WIDE),
    "chebyshev": (MATRIX + X + "min ||A x - b||_inf", TALL),
    "l1-fit": (MATRIX + X + "min ||A x - b||_1", TALL),
    "least-squares": (MATRIX + X + "min ||A x - b||^2", TALL),
    "nonnegative-least-squares": (MATRIX + X + "min 1/2 ||A x - b||^2 s.t. x >= 0", TALL),
    "lasso": (MATRIX + "given t > 0\n" + X + "min 1/2 ||A x - b||^2 + t ||x||_1", TALL | {"t": 2}),
    "lasso-bound": (MATRIX + X + "min 1/2 ||A x - b||^2 s.t. ||x||_1 <= 1", TALL),
    "ridge": (MATRIX + "given t > 0\n" + X + "min ||A x - b||^2 + t ||x||^2", TALL | {"t": 2}),
    "elastic-net": (
        MATRIX + "given s > 0, t > 0\n" + X + "min 1/2 ||A x - b||^2 + t ||x||_1 + s/2 ||x||^2",
        TALL | {"s": 1, "t": 2},
    ),
    "median": ("given a in R^n\nover x in R\nmin sum_i |x - a_i|", {"a": [1, 2, 7]}),
    "geometric-median": (
        POINTS + "over c in R^d\nmin sum_i ||c - x_i||",
        {"x": [[0], [1], [5]]},
    ),
    "total-variation": (
        "given y in R^n, t > 0\n" + X + "min 1/2 ||x - y||^2 + t sum_{i=1}^{n-1} |x_{i+1} - x_i|",
        {"y": [0, 3, 2], "t": 1},
    ),
    "isotonic": (
        "given y in R^n\n" + X + "min 1/2 ||x - y||^2 s.t. x_i <= x_{i+1} for i = 1..n-1",
        {"y": [1, 3, 2]},
    ),
    "logistic": (
        LABELLED + "given C > 0\nover w in R^d\n"
        "min 1/2 ||w||^2 + C sum_i log(1 + exp(-y_i w^T x_i))",
        {"x": [[1], [2]], "y": [-1, 1], "C": 2},
    ),
    "log-sum-exp": (
        "given a_i in R^n, b_i in R for i = 1..m\n" + X + "min log(sum_i exp(a_i^T x + b_i))",
        {"a": [[1], [-2]], "b": [0, 1]},
    ),
    "exponential-loss": (
        LABELLED + "over w in R^d\nmin sum_i exp(-y_i w^T x_i)",
        {"x": [[1], [2]], "y": [-1, 1]},
    ),
    "entropy": (
        MATRIX + X + "max -sum_i x_i log(x_i) s.t. A x = b, sum_i x_i = 1, x >= 0",
        {"A": [[1, 2, 3]], "b": [2.5]},
    ),
    "relative-entropy": (
        "given q_i > 0 for i = 1..n\n"
        + MATRIX
        + X
        + "min sum_i x_i log(x_i/q_i) s.t. A x = b, sum_i x_i = 1",
        {"A": [[1, 2, 3]], "b": [2], "q": [1, 2, 1]},
    ),
    "analytic-centre": (
        "given a_i in R^n, b_i in R for i = 1..m\n" + X + "min -sum_i log(b_i - a_i^T x)",
        {"a": [[1], [-1], [2]], "b": [1, 1, 3]},
    ),
    "log-barrier": (MATRIX + X + "min -sum_i log(x_i) s.t. A x = b", {"A": [[1, 2]], "b": [4]}),
    "water-filling": (
        "given a_i > 0 for i = 1..n\ngiven P > 0\n"
        + X
        + "max sum_i log(a_i + x_i) s.t. x >= 0, sum_i x_i = P",
        {"a": [1, 2, 5], "P": 3},
    ),
    "proportional-fairness": (
        "given w_j > 0 for j = 1..n\n" + MATRIX + X + "max sum_j w_j log(x_j) s.t. A x <= b",
        {"A": [[1, 1], [0, 1]], "b": [3, 1], "w": [1, 2]},
    ),
    "square-roots": (
        "given p_i > 0 for i = 1..n\n" + X + "max sum_i sqrt(x_i) s.t. p^T x <= 6",
        {"p": [1, 2]},
    ),
    "reciprocals": (
        "given c_i > 0 for i = 1..n\n" + X + "min sum_i c_i/x_i s.t. sum_i x_i <= 1, x >= 0",
        {"c": [1, 4]},
    ),
    "portfolio": (
        "given S in R^(n x n) positive definite, p in R^n, r\n"
        + X
        + "min x^T S x s.t. p^T x >= r, sum_i x_i = 1, x >= 0",
        {"S": DEFINITE, "p": [1, 2, 3], "r": 2.5},
    ),
    "portfolio-risk-limit": (
        "given S in R^(n x n) positive definite, p in R^n\n"
        + X
        + "max p^T x s.t. x^T S x <= 1, sum_i x_i = 1",
        {"S": [[1, 0], [0, 1]], "p": [1, 2]},
    ),
    "enclosing-ball": (
        POINTS + "over c in R^d, t in R\nmin t s.t. ||x_i - c||^2 <= t for i = 1..N",
        CLOUD,
    ),
    "enclosing-radius": (
        POINTS + "over c in R^d, R in R\nmin R^2 s.t. ||x_i - c||^2 <= R^2 for i = 1..N",
        {"x": [[0], [1], [4]]},
    ),
    "svdd": (
        POINTS + "given C > 0\nover c in R^d, t in R, xi in R^N\nmin t + C sum_i xi_i\n"
        "s.t. ||x_i - c||^2 <= t + xi_i for i = 1..N\nxi >= 0",
        CLOUD | {"C": 0.4},
    ),
    "svm-hard": (
        LABELLED + "over w in R^d, b in R\nmin 1/2 w^T w\n"
        "s.t. y_i (w^T x_i + b) >= 1 for i = 1..N [lambda]",
        {"x": [[0, 0], [2, 2], [2, 0], [3, 0]], "y": [-1, -1, 1, 1]},
    ),
    "svm-soft": (SOFT + "min 1/2 ||w||^2 + C sum_i xi_i s.t.\n" + MARGINS, CLASSES | {"C": 1}),
    "svm-squares": (SOFT + "min 1/2 ||w||^2 + C sum_i xi_i^2 s.t.\n" + MARGINS, CLASSES | {"C": 1}),
    "svm-squared-total": (
        SOFT + "min 1/2 ||w||^2 + C (sum_i xi_i)^2 s.t.\n" + MARGINS,
        CLASSES | {"C": 1},
    ),
    "svm-1-norm": (SOFT + "min ||w||_1 + C sum_i xi_i s.t.\n" + MARGINS, CLASSES | {"C": 2}),
    "svm-weighted": (
        "given s_i > 0 for i = 1..N\n"
        + SOFT
        + "min 1/2 ||w||^2 + C sum_i s_i xi_i s.t.\n"
        + MARGINS,
        CLASSES | {"C": 1, "s": [1, 2, 1, 3]},
    ),
    "svm-hinge": (
        LABELLED + "given t > 0\nover w in R^d, b in R\n"
        "min t/2 ||w||^2 + 1/N sum_i max(0, 1 - y_i (w^T x_i + b))",
        CLASSES | {"t": 0.25},
    ),
    "svm-squared-hinge": (
        LABELLED + "over w in R^d\nmin 1/2 ||w||^2 + sum_i max(0, 1 - y_i w^T x_i)^2",
        {"x": [[1, 0], [2, 2]], "y": [-1, 1]},
    ),
    "svm-least-squares": (
        SOFT + "min 1/2 ||w||^2 + C/2 sum_i xi_i^2 s.t. y_i (w^T x_i + b) = 1 - xi_i for i = 1..N",
        CLASSES | {"C": 1},
    ),
    "svm-nu": (
        LABELLED + "given nu > 0\nover w in R^d, b in R, xi in R^N, rho in R\n"
        "min 1/2 ||w||^2 - nu rho + 1/N sum_i xi_i\n"
        "s.t. y_i (w^T x_i + b) >= rho - xi_i for i = 1..N\nxi >= 0, rho >= 0",
        CLASSES | {"nu": 0.9},
    ),
    "svm-one-class": (
        POINTS + "given nu > 0\nover w in R^d, xi in R^N, rho in R\n"
        "min 1/2 ||w||^2 + 1/(nu N) sum_i xi_i - rho\n"
        "s.t. w^T x_i >= rho - xi_i for i = 1..N\nxi >= 0",
        CLOUD | {"nu": 0.5},
    ),
    "svr": (
        TARGETS + "given C > 0, epsilon > 0\nover w in R^d, b in R, u in R^N, v in R^N\n"
        "min 1/2 ||w||^2 + C sum_i (u_i + v_i)\n"
        "s.t. y_i - w^T x_i - b <= epsilon + u_i for i = 1..N\n"
        "w^T x_i + b - y_i <= epsilon + v_i for i = 1..N\nu >= 0, v >= 0",
        LINE | {"C": 1, "epsilon": 0.25},
    ),
    "svr-loss": (
        TARGETS + "given epsilon > 0\nover w in R^d\n"
        "min 1/2 ||w||^2 + sum_i max(0, |y_i - w^T x_i| - epsilon)",
        {"x": [[1], [3]], "y": [3, 2], "epsilon": 0.25},
    ),
    "svm-kernel": (
        "given K in R^(N x N) positive definite, y_i in {-1, 1} for i = 1..N\n"
        "over a in R^N, b in R\nmin 1/2 a^T K a\n"
        "s.t. y_i (sum_j K_{i,j} a_j + b) >= 1 for i = 1..N",
        {"K": DEFINITE, "y": [1, -1, 1]},
    ),
    "lp-in-rows": (COSTS + "over y in R^m\nmax b^T y s.t. y^T A <= c^T", WIDE | {"c": [2, 3, 1]}),
    "least-matrix": (
        "given A in R^(m x n), B in R^(m x p)\nover X in R^(n x p)\nmin ||X||_F^2 s.t. A X = B",
        {"A": WIDE["A"], "B": [[1, 2], [3, 1]]},
    ),
    "portfolio-deviation": (
        "given S in R^(n x n) positive definite, p in R^n\n"
        + X
        + "max p^T x - sqrt(x^T S x) s.t. sum_i x_i = 1",
        {"S": [[2, 1], [1, 2]], "p": [1, 1.5]},
    ),
    "channel-gains": (
        "given g_i > 0 for i = 1..n\n"
        + X
        + "max sum_i log(1 + g_i x_i) s.t. sum_i x_i <= 2, x >= 0",
        {"g": [1, 2]},
    ),
    "onto-simplex": (
        "given v in R^n\n" + X + "min 1/2 ||x - v||^2 s.t. sum_i x_i = 1, x >= 0",
        {"v": [1, 0.5, -2]},
    ),
    "onto-affine": (
        MATRIX + "given v in R^n\n" + X + "min ||x - v||^2 s.t. A x = b",
        WIDE | {"v": [1, 0, 2]},
    ),
    "onto-ball": ("given v in R^n\n" + X + "min ||x - v||^2 s.t. ||x||^2 <= 1", {"v": [3, 4]}),
    "onto-l1-ball": (
        "given v in R^n\n" + X + "min 1/2 ||x - v||^2 s.t. ||x||_1 <= 1",
        {"v": [2, -1.5]},
    ),
    "distance-to-halfspace": (
        "given a in R^n, v in R^n, b\n" + X + "min ||x - v|| s.t. a^T x <= b",
        {"a": [3, 4], "v": [2, 1], "b": 0},
    ),
    "between-polyhedra": (
        MATRIX + "given G in R^(p x n), h in R^p\nover x in R^n, y in R^n\n"
        "min 1/2 ||x - y||^2 s.t. A x <= b, G y <= h",
        {"A": [[1, 1]], "b": [0], "G": [[-1, 0], [0, -1]], "h": [-1, -2]},
    ),
}

CONVEX_EXERCISES = [
    "min x^2 + y^2 s.t. x + y >= 1",
    "min (x-3)^2 + (y-2)^2 s.t. x + y <= 3, y >= 0",
    "max 3x + 5y s.t. x <= 4, 2y <= 12, 3x + 2y <= 18, x >= 0, y >= 0",
    "min x^2 + 1 s.t. (x - 2)(x - 4) <= 0",
    "min x^2 + x y + y^2 - 3x s.t. x + y = 1",
    "min (x - y)^2 + x s.t. x >= 1, y <= 0",
    "min x + y s.t. x^2 + y^2 <= 2",
    "min x s.t. x >= 0, x^2 <= 4",
    "min x^2 + x y + y^2 - 6x s.t. x^2 + y^2 <= 1",
    "min y s.t. x^2 <= y, x >= 1",
    "max log(x) + 2 log(y) s.t. x + y <= 3",
    "max sqrt(x) + sqrt(y) s.t. x + 2y <= 6",
    "min exp(x) + exp(2y) s.t. x + y >= 0",
    "min x + y s.t. exp(-x) + exp(-y) <= 1",
    "min x log(x) + y log(y) s.t. x + y = 1",
    "min (x - 1)^4 + y^4 s.t. x + y >= 3",
    "min x^4 + x^2 s.t. x >= 1",
    "min 1/x + 4/y s.t. x + y <= 3, x > 0, y > 0",
    "min x^3 - 3x s.t. x >= 0, x <= 1/2",
    "min |x - 1| + 2|y| s.t. x + y = 3",
    "min max(x, 2y, 1 - x) s.t. x + y >= 2",
    "min sqrt(x^2 + y^2) s.t. 3x + 4y >= 5",
    "min sqrt(x^2 + 1) + sqrt(y^2 + 4) s.t. x + y = 4",
    "min log(exp(x) + exp(y)) s.t. x + y = 2",
    "min log(exp(x) + exp(y) + exp(z)) s.t. x + y + z = 3",
    "max min(x, 2y) s.t. x + y <= 3",
    "max sqrt(x y) s.t. x + 2y <= 4, x >= 0, y >= 0",
    "max x^(1/4) y^(1/2) s.t. x + y <= 3",
    "min 1/x + x s.t. x >= 2",
    "min (x - y)^2 + (y - z)^2 + x s.t. x >= 1, y >= 2, z <= 0, x + z >= -5, x + y <= 9, y <= 7",
    "min x - 2y s.t. x >= 1, exp(y) <= 5",
]

# Each with its duality gap.
OTHER_EXERCISES = {
    "min x + y s.t. x^2 + y^2 = 2": 0,
    "min (x-2)^2 + (y-1)^2 s.t. (x-1)^2 + y^2 = 1": 0,
    "max x y s.t. x^2 + y^2 = 2": 0,
    "max x y + x s.t. x^2 + y^2 = 1": 0,
    "min -x^2 + y^2 + 2y s.t. x^2 + y^2 <= 1": 0,
    "min x y + x + y s.t. x^2 + y^2 <= 1": 0,
    "min -x^2 s.t. 0 <= x <= 1": "oo",
    "max x y s.t. x + y = 2": "oo",
    "max x y z s.t. x + y + z = 3, x >= 0, y >= 0, z >= 0": "oo",
    "min x^3 s.t. x^2 <= 1": "oo",
    "min x s.t. x^2 = 1, x >= 0": 1,
    "min x s.t. x^2 <= 0": 0,
}
