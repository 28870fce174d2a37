"""Documents built by hand: an ordinary one, one too big for any page, and one full of markup."""

from dataclasses import dataclass

from kktlab.document import Display, Document, Explained, Math, Section, Step, Table, listing, say
from kktlab.model.expr import HALF, Symbol, add, as_expr, power
from kktlab.model.statement import Relation

x, y, mu1, mu2 = map(Symbol, ("x", "y", "mu1", "mu2"))
LONG = add(*((x - k) ** 2 * (y + k) for k in range(1, 25)))
MARKUP = r"<script>alert(1)</script> *a* _b_ [c](d) `e` $f$ | \input{g} 100% #h &amp; ~^"
CONTROLS = "\x1b[2J\x1b]0;title\x07\x9b31m\r\u202e\x00"
FOREIGN = "naïve Straße цена 価格 Αο ς µ ϑ ð ą 🙂 x₁² ≤ √2 ∇f “so” – ℝⁿ"


@dataclass(frozen=True)
class Result(Explained):
    tree: Document
    data: object = None

    def document(self):
        return self.tree

    def as_data(self):
        return {"data": self.data}


def equals(left, right):
    return Relation(left, "=", as_expr(right))


def point(*coordinates):
    shown = [as_expr(c).math() for c in coordinates]
    latex = ", ".join(m.latex for m in shown)
    return Math(f"({', '.join(m.text for m in shown)})", rf"\left({latex}\right)")


HEADER = ("active", "point", "multipliers", "")
CASES = Table(
    (
        ("none", point(3, 2), "", say("rejected: {}", Relation(x + y, ">", as_expr(3)))),
        (equals(x + y, 3), point(2, 1), equals(mu1, 2), "KKT point"),
        ("both", point(3, 0), listing([equals(mu1, 0), equals(mu2, -4)]), "rejected"),
    ),
    HEADER,
)
ORDINARY = Document(
    (
        say("Minimum {} at {}. It is global.", as_expr(2), point(2, 1)),
        Section("Problem", (Table((("minimize", (x - 3) ** 2 + (y - 2) ** 2), ("over", "x, y"))),)),
        Section("Cases", (CASES,)),
        Section(
            "Algebra",
            (
                Step(say("Suppose {}.", equals(y, 0)), (Display(equals(x / 2, 3)), Step("Done."))),
                say("That is all."),
            ),
        ),
    )
)


def _nested(depth):
    return Step(say("Level {}.", depth), (_nested(depth + 1),) if depth < 12 else (CASES,))


_WIDE_ROW = (
    listing([equals(x**2 + y**2, 25), equals(x * y + x, 12)]),
    point(*(power(k, HALF) / 7 + k for k in (2, 3, 5, 6, 7, 10, 11))),
    listing([equals(mu1, power(2, HALF) - 1), equals(mu2, -4)]),
    "rejected: a multiplier of an inequality is negative, so the objective can still fall",
)
OVERSIZED = Document(
    (
        say("The value is {}, where {}.", as_expr(7**150), equals(LONG, 0)),
        Section("A title too long for the margin", (Display(equals(LONG, 0)),)),
        Section("Root", (Display(power(LONG, HALF)), Display(1 / add(*LONG.operands[:7])))),
        Section("Labels", (Table((("stationarity", equals(LONG, 0)), ("", equals(x, 1)))),)),
        Section("Wide", (Table((_WIDE_ROW,) * 2, HEADER),)),
        Section("Wrapped", (Table(((*CASES.rows[2][:3], _WIDE_ROW[3]),) * 40, HEADER),)),
        Section("Deep", (_nested(1),)),
    )
)


def quoting(text):
    """Return a document with `text` in every place that can hold a user's words."""
    table = Table(((text, text, text),), (text, "b", "c"))
    inner = (say("{}", text), table, Table(((text, text),)), Step(text, (Step(text),)))
    return Document((say("{}", text), Section(text, inner)))
