"""An exact SVM in words: the answer, what is not unique, and the two problems meeting."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from flint import fmpq

from kktlab.derive.posing import joined as in_chains
from kktlab.document import Block, Document, Formula, Inline, Math, Section, Table, listing, say
from kktlab.errors import KKTLabError
from kktlab.model.arrays import entry
from kktlab.model.calculus import tidy
from kktlab.model.expr import Expr, Symbol, add, as_expr, terms
from kktlab.model.lifting import Lifting
from kktlab.model.statement import Relation
from kktlab.model.values import At, Value, approximate
from kktlab.solve import phrases
from kktlab.solve.phrases import ABOUT, EQUALS, bracketed, joined, number_data, rounded
from kktlab.svm.course import qp
from kktlab.svm.course.features import FeatureMap, features_of
from kktlab.svm.course.kernel_step import NEW_POINT, classifier, readable_dual, with_kernel
from kktlab.svm.course.mercer import LARGEST_SHOWN, gram_section
from kktlab.svm.course.optimum import MARGIN, Optimum, Task
from kktlab.svm.course.rationals import Vector, in_detail, matrix_block
from kktlab.svm.course.sample import meeting_point, mixture, numbered, place

if TYPE_CHECKING:
    from kktlab.svm.course.exact import ExactSVM

_W, _B, _PRICES = Symbol("w"), Symbol("b"), Symbol("lambda")
_F, _D = Math("f(x)", "f(x)"), Math("D =", "D =")
_MOST_FEATURES, _MOST_COORDINATES = 15, 6


class _Words:
    """Writes numbers exactly, unless they come from a rounded kernel."""

    def __init__(self, task: Task) -> None:
        self.is_exact = not task.gram.error

    def number(self, value: Value) -> Math:
        if self.is_exact and phrases.closed_form(value) is not None:
            return phrases.shown(value)
        return joined(*[ABOUT] * (self.is_exact or value not in (0, 1)), rounded(value))

    def equation(self, name: Formula, value: Value) -> Math:
        if not isinstance(value, list):
            text = self.number(value)
        elif self.is_exact:
            text = phrases.coordinates(value)
        else:
            text = joined(ABOUT, bracketed(list(map(rounded, value))))
        return joined(name.math(), *[EQUALS] * (text.text[0] != "≈"), text)


def report(result: "ExactSVM") -> Document:
    task, found = result.task, result.optimum
    notes = [*task.sample.notes]
    if not task.kernel.is_linear and task.kernel.formula is not None:
        notes.append(say("The kernel is {}. {}", task.kernel.definition, task.kernel.note))
    if found is None:
        assert result.meeting
        return Document((*_inseparable(task, result.meeting), *notes))
    if task.gram.error:
        notes.append(
            say(
                "The kernel's values are rounded, to within {}. What follows is exact for the "
                "rounded matrix.",
                rounded(task.gram.error, 1),
            )
        )
    words = _Words(task)
    return Document(
        (
            *_answer(found, words),
            *_ties(found, words),
            *notes,
            Section("Points", (_points(found, words),)),
            *_primal(found, words),
            *_dual(found, words),
        )
    )


def _answer(found: Optimum, words: _Words) -> Iterator[Block]:
    task, offset = found.task, words.equation(_B, found.b)
    kind = "Hard margin" if task.C is None else _soft(task)
    if task.kernel.is_linear:
        yield say("{}: {} and {}.", kind, words.equation(_W, found.w), offset)
    elif (formula := _polynomial(found)) is not None:
        yield say("{}: the classifier is the sign of {} = {}.", kind, _F, formula)
    else:
        score = with_kernel(classifier(task.margin)).replace(
            {NEW_POINT: Symbol("x", NEW_POINT.shape)}
        )
        yield say("{}: the classifier is the sign of {} = {}, with {}.", kind, _F, score, offset)
    if found.margin is None:
        yield say("As w = 0, every point has the same score: there is no boundary and no margin.")
    else:
        where = "" if task.kernel.is_linear else " in the feature space"
        yield say(
            "The margin{} is {}, so the band has width {}.",
            where,
            (in_detail if words.is_exact else words.equation)(MARGIN, found.margin),
            words.number(2 * found.margin),
        )
    support = [i for i, price in enumerate(found.prices) if price]
    prices = words.equation(_PRICES, found.prices)
    if len(found.prices) <= 12:
        yield say("The support vectors are {}, as {}.", numbered(support), prices)
    else:
        yield say("The support vectors are {}.", numbered(support))


def _soft(task: Task) -> Inline:
    penalty = terms(task.margin.primal.statement.objective)[1]
    return say(
        "Soft margin, paying {} with {}", penalty, joined(Math("C", "C"), EQUALS, place([task.C]))
    )


def _few_features(task: Task) -> FeatureMap | None:
    with suppress(KKTLabError):
        if len((found := features_of(task.kernel)).formulas) <= _MOST_FEATURES:
            return found
    return None


def _polynomial(found: Optimum) -> Expr | None:
    """Return f(x) multiplied out, if the kernel is a small polynomial."""
    if _few_features(found.task) is None:
        return None
    formula, x, z = found.task.kernel.in_coordinates
    copies = [
        weight * formula.replace(dict(zip(z, map(as_expr, point), strict=True)))
        for weight, point in zip(found.weights, found.task.sample.x, strict=True)
    ]
    lifting = Lifting(x)
    written = lifting.expr(lifting.numerator(add(*copies, found.b)))
    if len(x) == 1:  # on a line, x₁ would be taken for the first point
        written = written.replace({x[0]: Symbol("x")})
    return written if len(str(written)) < 200 else None


def _ties(found: Optimum, words: _Words) -> Iterator[Block]:
    low, high = found.offsets
    if low < high:
        ends = joined(words.number(low), words.number(high), by=", ")
        yield say(
            "{} is not unique: no multiplier is strictly between its bounds, so any {} in {} "
            "is optimal. The middle one is used here.",
            _B,
            _B,
            Math(f"[{ends.text}]", rf"\left[{ends.latex}\right]"),
        )
    if found.others:
        places = range(len(found.prices))
        moving = [i for i in places if any(o[i] != found.prices[i] for o in found.others)]
        yield say(
            "{} is not unique: {} can trade weight and leave {} as it is. For example, {} is "
            "optimal too.",
            _PRICES,
            numbered(moving),
            _W,
            words.equation(_PRICES, found.others[0]),
        )


def _points(found: Optimum, words: _Words) -> Table:
    task = found.task
    show_x = not task.kernel.is_precomputed and task.kernel.dimension <= _MOST_COORDINATES
    i = Symbol("i")
    x, y, price, slack = (entry(Symbol(name, (i,)), i) for name in ("x", "y", "lambda", "xi"))
    columns: dict[Inline, list[Any]] = {i: [str(k + 1) for k in range(len(found.prices))]}
    if show_x:
        columns[x] = list(map(place, task.sample.x))
    columns[y] = list(map(as_expr, task.sample.y))
    columns[price] = list(map(words.number, found.prices))
    columns[Math("yᵢf(xᵢ)", "y_i f(x_i)")] = list(map(words.number, found.margins))
    if task.C is not None:
        columns[slack] = list(map(words.number, found.slacks))
    columns["where"] = [_where(m) for m in found.margins]
    return Table(tuple(zip(*columns.values(), strict=True)), tuple(columns))


def _where(margin: fmpq) -> str:
    if margin >= 1:
        return "on the edge" if margin == 1 else "clear"
    return "inside the band" if margin > 0 else "misclassified" if margin else "on the boundary"


def _primal(found: Optimum, words: _Words) -> Iterator[Section]:
    task = found.task
    (recovery,) = task.margin.derivation.recovery[_W]
    value = words.equation(task.margin.primal.statement.objective, found.primal_value)
    blocks: list[Block] = []
    if task.kernel.is_linear:
        if len(task.sample.y) + task.kernel.dimension <= (12 if task.C is None else 6):
            yield Section("QP", qp.blocks(task.primal))
        blocks.append(say("{}", words.equation(recovery.relation, found.w)))
    else:
        yield from (block for block in gram_section(task.gram) if isinstance(block, Section))
        total = Math("w = Σᵢ λᵢyᵢφ(xᵢ)", r"w = \sum_i \lambda_i y_i \varphi(x_i)")
        if features := _few_features(task):
            _, x, _ = task.kernel.in_coordinates
            images = [
                list(map(At(dict(zip(x, point, strict=True))), features.formulas))
                for point in task.sample.x
            ]
            lifted = [tidy(as_expr(c)) for c in mixture(found.weights, images)]
            blocks.append(say("With {}, {}.", features, words.equation(total, lifted)))
        else:
            length = Math("wᵀw", r"w^{\top} w")
            blocks.append(say("{} has {}.", total, words.equation(length, found.squared_norm)))
    blocks.append(say("The table shows that this is feasible, and {}.", value))
    yield Section("Primal", tuple(blocks))


def _dual(found: Optimum, words: _Words) -> Iterator[Section]:
    task = found.task
    dual = task.margin.dual.statement if task.kernel.is_linear else readable_dual(task.margin)
    limits = listing(in_chains(dual.constraints), last=" and ")
    extra = [say(", with {}", words.equation(nu, found.ceiling)) for nu in dual.variables[1:]]
    blocks: list[Block] = [
        say("The multipliers satisfy {}{}.", limits, listing(extra)),
        say("They give {}.", words.equation(dual.objective, found.dual_value)),
    ]
    if task.kernel.is_linear and len(task.sample.y) <= LARGEST_SHOWN:
        y = task.sample.y
        D = [
            [y[i] * y[j] * k for j, k in enumerate(row)] for i, row in enumerate(task.gram.entries)
        ]
        general = Math("Dᵢⱼ = yᵢyⱼxᵢᵀxⱼ", r"D_{ij} = y_i y_j x_i^{\top} x_j")
        blocks += [say("The double sum has the matrix {}.", general), matrix_block(D, _D)]
    yield Section("Dual", tuple(blocks))
    proof = "No primal value is below a dual value. These two meet, so both are optimal."
    yield Section("Gap", (say(proof),))


def _inseparable(task: Task, weights: Vector) -> Iterator[Block]:
    def mean(side: int) -> Expr:
        name = "x_{}" if task.kernel.is_linear else "phi_{}"
        places = [i for i, y in enumerate(task.sample.y) if y == side and weights[i]]
        return add(*(weights[i] * Symbol(name.format(i + 1)) for i in places))

    same = Relation(mean(1), "=", mean(-1))
    if task.kernel.is_linear:
        point = phrases.coordinates(meeting_point(weights, task.sample.x, task.sample.y))
        yield say("No hard margin exists: {} is in the convex hull of each class: {}.", point, same)
    else:
        images = Math("φᵢ = φ(xᵢ)", r"\phi_i = \phi(x_i)")
        words = "No hard margin exists: in the feature space the convex hulls meet. With {}, {}."
        yield say(words, images, same)
    yield say(
        "A separating hyperplane would give that point a score of at least 1, as a mean of the "
        "class +1, and of at most −1, as a mean of the class −1."
    )
    yield say(
        "So the primal is infeasible. The dual is unbounded: {} is feasible for every t ≥ 0, and "
        "has the value 2t. Give C, such as 1, or use another kernel.",
        joined(Math("λ = t ·", r"\lambda = t \cdot"), phrases.coordinates(weights)),
    )


def as_data(result: "ExactSVM") -> dict[str, Any]:
    task, found = result.task, result.optimum

    def data(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return list(map(data, value))
        if value is None or not task.gram.error:
            return None if value is None else number_data(value)
        return {"exact": None, "approx": approximate(value)}

    common = {
        "status": str(result.status),
        "C": task.C and number_data(task.C),
        "penalty": task.margin.penalty,
        "kernel": task.kernel.formula and str(task.kernel.formula),
        "labels": task.sample.y,
    }
    if found is None:
        return common | {"hull_weights": data(result.meeting)}
    return common | {
        "w": data(found.w if task.kernel.is_linear else None),
        "b": data(found.b),
        "b_interval": data(found.offsets),
        "multipliers": data(found.prices),
        "other_multipliers": data(found.others),
        "slacks": data(found.slacks),
        "support": list(result.support),
        "margin": data(found.margin),
        "primal_value": data(found.primal_value),
        "dual_value": data(found.dual_value),
    }
