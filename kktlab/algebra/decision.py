"""Deciding whether polynomial conditions can hold, by Z3's complete procedure for the reals."""

from collections.abc import Callable, Sequence
from threading import Thread
from typing import Any

from flint import arb, ctx, fmpq, fmpq_poly

from kktlab.algebra.conditions import Condition, Either, Formula
from kktlab.algebra.numbers import Real, ball, real_roots
from kktlab.algebra.polynomials import Poly, variables
from kktlab.deadline import Deadline, OutOfTime

_TESTS = {
    (0,): "(= {} 0)",
    (-1,): "(< {} 0)",
    (1,): "(> {} 0)",
    (-1, 0): "(<= {} 0)",
    (0, 1): "(>= {} 0)",
    (-1, 1): "(not (= {} 0))",
}

_HIGHEST_DEGREE = 64  # of a coordinate; isolating the roots of more cannot be interrupted

# A Z3 context is slow to make, and serves one thread at a time.
_idle_contexts: list[Any] = []


def satisfy(formulas: Sequence[Formula], deadline: Deadline) -> dict[int, Real] | None:
    """Return values that make every formula true, or None if it is proved that there are none."""
    return _check(*_question(formulas), deadline, _values)


def is_satisfiable(formulas: Sequence[Formula], deadline: Deadline) -> bool:
    return _check(*_question(formulas), deadline) is not None


def _question(formulas: Sequence[Formula]) -> tuple[str, str]:
    polys = _polys(formulas)
    declarations = "".join(f"(declare-const v{i} Real)" for i in variables(*polys))
    linear = all(p.total_degree() <= 1 for p in polys)
    return f"{declarations}(assert {_all(formulas)})", "smt" if linear else "qfnra-nlsat"


def satisfiable_however_small(
    formulas: Sequence[Formula], epsilon: int, deadline: Deadline
) -> bool:
    """Say whether the formulas can be made true for every positive value of one variable."""
    others = " ".join(f"(v{i} Real)" for i in variables(*_polys(formulas)) if i != epsilon)
    script = (
        f"(declare-const v{epsilon} Real)(assert (> v{epsilon} 0))"
        f"(assert (forall ({others or '(unused Real)'}) (not {_all(formulas)})))"
    )
    return _check(script, "nlqsat", deadline) is None


def _check(
    script: str,
    tactic: str,
    deadline: Deadline,
    read: Callable[[Any], dict[int, Real]] = lambda model: {},
) -> dict[int, Real] | None:
    import z3

    deadline.check()
    try:
        context = _idle_contexts.pop()
    except IndexError:
        context = z3.Context()
    solver = z3.Then("simplify", tactic, ctx=context).solver()
    solver.set("timeout", int(1000 * min(deadline.remaining, 1e6)) + 1, "ctrl_c", False)
    solver.from_string(script)
    # Z3 can be late to notice its time-out. Waiting from outside keeps the deadline, and Ctrl-C.
    answers: list[Any] = []
    worker = Thread(target=lambda: answers.append(solver.check()), daemon=True)
    worker.start()
    try:
        worker.join(min(deadline.remaining, 1e6) + 0.05)
    finally:
        if abandoned := worker.is_alive():
            context.interrupt()
    if abandoned or not answers or answers[0] == z3.unknown:
        raise OutOfTime
    found = read(solver.model()) if answers[0] == z3.sat else None
    solver = None  # released here, before another thread can take the context
    _idle_contexts.append(context)
    return found


def _values(model: Any) -> dict[int, Real]:
    return {int(name.name()[1:]): _real(model[name]) for name in model if name.name()[0] == "v"}


def _real(value: Any) -> Real:
    import z3

    if not z3.is_algebraic_value(value):
        return fmpq(value.as_string())
    polynomial = fmpq_poly([fmpq(c.as_string()) for c in value.poly()])
    if polynomial.degree() > _HIGHEST_DEGREE:
        raise OutOfTime
    roots = [root for factor, _ in polynomial.factor()[1] for root in real_roots(factor)]
    with ctx.workprec(400):
        near = arb(fmpq(value.approx(100).as_string()))
        return min(roots, key=lambda root: abs(ball(root, 400) - near).mid())


def _polys(formulas: Sequence[Formula]) -> list[Poly]:
    return [c.poly for f in formulas for c in (f.options if isinstance(f, Either) else (f,))]


def _all(formulas: Sequence[Formula]) -> str:
    return f"(and true {' '.join(map(_formula, formulas))})"


def _formula(formula: Formula) -> str:
    if isinstance(formula, Condition):
        return _TESTS[formula.signs].format(_polynomial(formula.poly))
    return f"(or false {' '.join(map(_formula, formula.options))})"


def _polynomial(p: Poly) -> str:
    terms = [
        f"(* 1.0 {_rational(c)}{''.join(f' v{i}' * int(k) for i, k in enumerate(m) if k)})"
        for m, c in p.terms()
    ]
    return f"(+ 0.0 0.0 {' '.join(terms)})"


def _rational(c: fmpq) -> str:
    size = f"(/ {abs(c.p)}.0 {c.q}.0)"
    return size if c > 0 else f"(- {size})"
