"""The limits on what is read. Within them, work on a problem cannot exhaust Python's stack."""

from kktlab.model.expr import Expr, Mul, Number, Pow

LENGTH = 1_000_000  # characters
NESTING = 40  # brackets within brackets, and operations within operations
DEGREE = 1000
FACTORS = 200  # in one product
DIGITS = 30_000
EXPONENT = 1000  # the 3 of 1e3, and the digits of an exponent
SIZE = 1_000_000  # of a declared dimension
COPIES = 50_000  # parts that come from writing out definitions


def excess(expr: Expr) -> str | None:
    """Say which limit an expression is past, if any."""
    depth, degree, _ = _measure(expr, {})
    if depth > NESTING:
        return f"This nests more than {NESTING} operations. Write it with fewer levels."
    if degree > DEGREE:
        return f"This has a degree above {DEGREE}. Use lower powers, or take logarithms."
    return None


def size(expr: Expr) -> int:
    return _measure(expr, {})[2]


def _measure(expr: Expr, known: dict[int, tuple[int, int, int]]) -> tuple[int, int, int]:
    if not (children := expr.children):
        return 0, not isinstance(expr, Number), 1
    if id(expr) not in known:
        depths, degrees, sizes = zip(*[_measure(child, known) for child in children], strict=True)
        degree = sum(degrees) if isinstance(expr, Mul) else max(degrees)
        if isinstance(expr, Pow) and isinstance(expr.exponent, Number):
            degree *= int(abs(expr.exponent.value).ceil())
        known[id(expr)] = max(depths) + 1, degree, sum(sizes) + 1
    return known[id(expr)]
