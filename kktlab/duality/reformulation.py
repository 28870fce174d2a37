"""Naming awkward arguments: ‖Ax − b‖ becomes ‖r‖, with the new constraint Ax − b = r.

The problem keeps its solutions, and L falls apart into pieces that can each be minimised.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from kktlab.duality.preparation import Setting, unused_name
from kktlab.model.arrays import Dot, Entry, MatMul, Norm, Range, Sum, entry
from kktlab.model.calculus import tidy
from kktlab.model.expansion import has_arrays
from kktlab.model.expr import (
    HALF,
    ONE,
    ZERO,
    Add,
    Call,
    Expr,
    Mul,
    Number,
    Pow,
    Symbol,
    add,
    as_expr,
    call,
    is_integer,
    mul,
    split_coefficient,
    terms,
)
from kktlab.model.functions import FUNCTIONS
from kktlab.model.intervals import enclose
from kktlab.model.keys import key
from kktlab.model.lifting import degree
from kktlab.model.names import split
from kktlab.model.normal import normal
from kktlab.model.printing import arguments
from kktlab.model.statement import Constraint, Operator, Relation

_TWO = as_expr(2)
_SQUARE = "square"
_MULTIPLIERS = ("nu", "eta", "kappa", "rho", "omega")


def reformulated(setting: Setting) -> tuple[Setting, tuple[Constraint, ...]]:
    """Return a convex problem with new variables, and the constraints that define them."""
    first = _Rewriting(setting)
    result = first.result()
    # No rule minimises |x| + x², but one minimises each if the first has its own copy of x.
    if crowded := {x for x, kinds in first.kinds.items() if len(kinds) > 1}:
        return _Rewriting(setting, crowded).result()
    return result


@dataclass
class _Rewriting:
    setting: Setting
    crowded: set[Symbol] = field(default_factory=set)
    kinds: dict[Symbol, set[str]] = field(default_factory=dict)  # the functions of each variable
    variables: list[Symbol] = field(default_factory=list)
    definitions: list[Constraint] = field(default_factory=list)
    kept: list[Constraint] = field(default_factory=list)

    def result(self) -> tuple[Setting, tuple[Constraint, ...]]:
        statement = self.setting.statement
        objective = self.rewrite(statement.objective, (), 1 if statement.sense == "min" else -1)
        constraints = list(map(self._constraint, statement.constraints))
        if not has_arrays(statement):  # μ₁ and μ₂ beside μ would look like its entries
            letter = unused_name(_MULTIPLIERS, statement)
            names = [
                f"{letter}{k + 1}" if self.definitions[1:] else letter
                for k in range(len(self.definitions))
            ]
            self.definitions = [
                replace(c, multiplier=n) for c, n in zip(self.definitions, names, strict=True)
            ]
        statement = replace(
            statement,
            objective=objective,
            constraints=(*constraints, *self.definitions),
            variables=(*statement.variables, *self.variables),
        )
        return Setting(statement, (*self.setting.kept, *self.kept)), tuple(self.definitions)

    def _constraint(self, constraint: Constraint) -> Constraint:
        relation, over = constraint.relation, constraint.ranges
        side = {"<=": 1, ">=": -1}.get(relation.op, 0)
        left, right = (
            self.rewrite(relation.left, over, side),
            self.rewrite(relation.right, over, -side),
        )
        return replace(constraint, relation=Relation(left, relation.op, right))

    def rewrite(self, expr: Expr, over: tuple[Range, ...], side: int) -> Expr:
        """`side` is 1 where a larger value can only do harm, −1 where a smaller, and else 0."""
        if self._degree(expr) <= 1:
            return expr
        match expr:
            case Sum(body, r):
                return Sum(self.rewrite(body, (*over, r), side), r)
            case Add() | Entry():
                return expr.map(lambda u: self.rewrite(u, over, side))
            case Mul() | Dot() | MatMul():
                return self._product(expr, over, side)
            case Pow((Norm(u, order), power)) if order == power == _TWO:
                return Norm(self._squared(u, over, side), order) ** 2
            case Pow((Norm(u, order), power)):
                return self._function(expr, u, over, 0, lambda r: Norm(r, order) ** power)
            case Pow((Call((u,), "abs"), power)) if self._degree(u) == 1:
                return self._function(expr, u, over, 0, lambda r: call("abs", r) ** power)
            case Pow((base, power)) if power == _TWO:
                return self._squared(base, over, side) ** 2
            case Pow((base, power)) if power == HALF and self._degree(base) == 2 and side > 0:
                return self._distance(base, over) ** HALF
            case Pow((Mul(operands), Number(n))) if n.q != 1 and self._degree(mul(*operands)) > 1:
                if all(self._sign(u) > 0 for u in operands):
                    return self.rewrite(mul(*(u**n for u in operands)), over, side)
            case Pow((base, Number(n) as power)):
                is_even = is_integer(power * HALF)
                slope = (1 if n > 0 else -1) * (self._sign(base) if is_even else 1)
                return self._function(expr, base, over, side * slope, lambda r: r**power)
            case Pow((base, power)) if not self._degree(base):
                return self.rewrite(call("exp", call("log", base) * power), over, side)
            case Norm(u, order):
                return self._function(expr, u, over, side * self._sign(u), lambda r: Norm(r, order))
            case Call(_, "max" | "min" as name):
                return self._extreme(expr, over, side, "<=" if name == "max" else ">=")
            case Call((u,), "log") if (v := self.setting.convexity.divisor(u)) is not None:
                top = tidy(u * v)
                whole = -call("log", v) if top == ONE else call("log", top) - call("log", v)
                return self.rewrite(whole, over, side)
            case Call((u,), "log") if side > 0 and self._degree(u) > 2:
                return self._log_of_sum(expr, u, over)
            case Call((u,), name):
                slope = {"increasing": 1, "decreasing": -1, None: 0}[FUNCTIONS[name].monotone]
                return self._function(expr, u, over, side * slope, lambda r: call(name, r))
        return expr

    def _product(self, expr: Expr, over: tuple[Range, ...], side: int) -> Expr:
        varying = [u for u in expr.children if self._degree(u)]
        if len(varying) == 1:
            for u in expr.children:
                side *= 1 if u in varying else self._sign(u)
            return expr.map(lambda u: self.rewrite(u, over, side))
        match expr:
            case Dot(u, v) if u == v or (isinstance(v, MatMul) and u == v.right):
                r = self._squared(u, over, side)
                return Dot(r, r if u == v else MatMul(v.children[0], r))
        if len(varying) == 2 and self._degree(expr) > 2:  # u log(u/v), with v fixed
            u, log = sorted(varying, key=self._degree)
            if (
                isinstance(log, Call)
                and log.name == "log"
                and not self._degree(v := tidy(u / log.operands[0]))
            ):
                rest = mul(*(f for f in expr.children if f not in varying))
                return self.rewrite(rest * (call("xlogx", u) - u * call("log", v)), over, side)
        for x in expr.symbols & self.setting.variables:
            self.kinds.setdefault(x, set()).add(_SQUARE)
        return expr

    def _squared(self, u: Expr, over: tuple[Range, ...], side: int) -> Expr:
        """Return what to square. Squares of scalars are simply multiplied out."""
        is_scalar = self._degree(u) == 1 and not has_arrays(self.setting.statement)
        if not is_scalar and self._single_entry(u, over) is None:
            u = self._name(u, over, side * self._sign(u))
        for x in u.symbols & self.setting.variables:
            self.kinds.setdefault(x, set()).add(_SQUARE)
        return u

    def _function(
        self,
        whole: Expr,
        u: Expr,
        over: tuple[Range, ...],
        side: int,
        function: Callable[[Expr], Expr],
    ) -> Expr:
        """Return the function of u if u is a variable, at most shifted; else of a new one."""
        member = self._single_entry(u, over)
        is_norm = any(isinstance(node, Norm) for node in (whole, *whole.children[:1]))
        if member is not None and (member == u or not is_norm):
            (x,) = member.symbols & self.setting.variables
            needed = {r.index for r in over} & u.symbols
            if needed <= member.symbols and x not in self.crowded and self._has_sign(u, member):
                self.kinds.setdefault(x, set()).add(key(function(u), {r.index: "" for r in over}))
                return function(u)
        r = self._name(u, over, side)
        if _needs_sign(whole) and (sign := self._sign(u)):
            bound = Relation(r, ">=" if sign > 0 else "<=")
            self.kept.append(Constraint(bound, None, _ranges_of(u, over)))
        return function(r)

    def _extreme(self, expr: Call, over: tuple[Range, ...], side: int, op: Operator) -> Expr:
        """Replace max(u, v) by a new t, with u ≤ t and v ≤ t."""
        if side != (1 if op == "<=" else -1):
            return expr
        t, ranges = self._new("tsz", expr, over)
        for u in sorted(arguments(expr), key=lambda u: not self._degree(u)):
            self.definitions.append(
                Constraint(Relation(self.rewrite(u, over, side), op, t), None, ranges)
            )
        return t

    def _log_of_sum(self, whole: Expr, total: Expr, over: tuple[Range, ...]) -> Expr:
        """Bring log Σ exp to one of the forms log(1 + eʳ) and log Σ eʳ."""
        match [self._exponent(term) for term in terms(total)], total:
            case [Expr() as u, Expr() as v], _:
                u, v = sorted((u, v), key=lambda e: bool(self._degree(e)))
                gap = v - u if self._degree(u) <= 1 else None
                if gap is not None:
                    return u + self._function(
                        whole, gap, over, 1, lambda r: call("log", 1 + call("exp", r))
                    )
            case _, Sum(body, r) if (exponent := self._exponent(body)) is not None:
                return call("log", Sum(call("exp", self._own(exponent, (*over, r), whole)), r))
        exponents = [self._exponent(term) for term in terms(total)]
        if None in exponents or over:
            return whole
        return call("log", add(*(call("exp", self._own(u, over, whole)) for u in exponents if u)))

    def _exponent(self, term: Expr) -> Expr | None:
        """Return the logarithm of a product of exponentials and positive constants."""
        if isinstance(term, Call) and term.name == "exp":
            return term.operands[0]
        if not self._degree(term):
            return ZERO if term == ONE else call("log", term)
        logs = [self._exponent(u) for u in term.operands] if isinstance(term, Mul) else [None]
        return None if None in logs else add(*filter(None, logs))

    def _distance(self, total: Expr, over: tuple[Range, ...]) -> Expr:
        """Bring the sum under a root to the form Σ r², if it is a sum of squares as it stands."""
        if isinstance(total, Dot):  # the length of a vector, perhaps in another inner product
            return self._product(total, over, 0)
        roots = []
        for term in terms(total):
            weight, square = split_coefficient(term)
            if (
                weight < 0
                or over
                or not (square == ONE or (isinstance(square, Pow) and square.exponent == _TWO))
            ):
                return total
            roots.append(
                as_expr(weight) ** HALF * (square.base if isinstance(square, Pow) else ONE)
            )
        return add(*(self._own(u, over, total) ** 2 for u in roots))

    def _own(self, u: Expr, over: tuple[Range, ...], whole: Expr) -> Expr:
        """Return a bare variable to stand for one of a function's several arguments."""
        held = u.symbols & self.setting.variables
        uses = sum(node in held for node in whole.walk())
        if self._single_entry(u, over) != u or held & self.crowded or uses > 1:
            return self._name(u, over, 1)
        self.kinds.setdefault(min(held, key=str), set()).add(key(whole))
        return u

    def _name(self, u: Expr, over: tuple[Range, ...], side: int) -> Expr:
        """Return a new variable for u: equal to it, or on its harmless side if u is not affine."""
        is_affine = self._degree(u) <= 1
        inner = u if is_affine else self.rewrite(u, over, side)
        if not is_affine and (not side or self._single_entry(inner, over) == inner):
            return inner
        r, ranges = self._new("ruvz" if is_affine else "tsz", u, over)
        op: Operator = "=" if is_affine else "<=" if side > 0 else ">="
        # An equation is turned so that its multiplier will be ≥ 0, if it has a sign.
        sides = (r, inner) if is_affine and side < 0 else (inner, r)
        self.definitions.append(Constraint(Relation(sides[0], op, sides[1]), None, ranges))
        return r

    def _new(
        self, letters: str, like: Expr, over: tuple[Range, ...]
    ) -> tuple[Expr, tuple[Range, ...]]:
        ranges = _ranges_of(like, over)
        sizes = (*(tidy(r.stop - r.start + 1) for r in ranges), *like.shape)
        statement = self.setting.statement
        if sizes or has_arrays(statement):
            name = unused_name(letters + "pqh", statement, self.variables)
        else:
            stem = unused_name(letters, statement)
            name = f"{stem}{sum(split(v.name)[0] == stem for v in self.variables) + 1}"
        self.variables.append(Symbol(name, sizes))
        return entry(self.variables[-1], *(r.index - r.start + 1 for r in ranges)), ranges

    def _single_entry(self, u: Expr, over: tuple[Range, ...]) -> Expr | None:
        """Return x, or xᵢ, if u is α·x + β entry by entry."""
        variables = {*self.setting.variables, *self.variables}
        found = list(_leaves(u, variables))
        if len(set(found)) != 1 or self._degree(u) != 1 or found[0].shape != u.shape:
            return None
        member = found[0]
        return (
            member
            if isinstance(member.base if isinstance(member, Entry) else member, Symbol)
            else None
        )

    def _has_sign(self, u: Expr, member: Expr) -> bool:
        """Say whether the α of α·x + β is known not to be 0."""
        slope = tidy(u.replace({member: ONE}) - u.replace({member: ZERO}))
        return 0 not in self.setting.facts.signs(slope if slope.shape else normal(slope).expanded())

    def _degree(self, expr: Expr) -> float:
        return degree(expr, self.setting.variables | set(self.variables))

    def _sign(self, expr: Expr) -> int:
        low, high = enclose(expr, self.setting.facts.box)
        signs = self.setting.facts.signs(expr)
        return 1 if low >= 0 or -1 not in signs else -1 if high <= 0 or 1 not in signs else 0


def _needs_sign(expr: Expr) -> bool:
    """Say whether this is a power, such as u³ or 1/u, that is convex only on one side of 0."""
    match expr:
        case Pow((base, Number(n))) if n.q == 1 and not isinstance(base, Norm | Call):
            return n < 0 or n.p % 2 == 1
    return False


def _ranges_of(expr: Expr, over: tuple[Range, ...]) -> tuple[Range, ...]:
    return tuple(r for r in over if r.index in expr.symbols)


def _leaves(expr: Expr, variables: set[Symbol]) -> Iterator[Expr]:
    """Yield the parts that hold variables and that are not just sums and multiples."""
    if isinstance(expr, Add | Mul):
        yield from (leaf for u in expr.operands for leaf in _leaves(u, variables))
    elif expr.symbols & variables:
        yield expr
