"""Text to a Statement: which names are variables and which are given, and what is asked of them."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace

from kktlab import files
from kktlab.errors import KKTLabError, ParseError, ShapeError, UnsupportedError
from kktlab.language import brackets, declarations, idioms, limits, ranges, words
from kktlab.language.clauses import Clause, is_name, sorted_clauses
from kktlab.language.constraints import constraints, refuse_if_summed
from kktlab.language.expressions import Reader
from kktlab.language.idioms import SENSES
from kktlab.language.scanner import scan
from kktlab.language.scope import Scope
from kktlab.language.scripts import parts_of
from kktlab.language.spellings import INFINITIES, REFUSALS
from kktlab.language.syntax import (
    NOTHING,
    Fault,
    Node,
    at,
    joined,
    parsed,
    pointing_into,
    two_readings,
)
from kktlab.language.words import DECLARING
from kktlab.model.arrays import Sum
from kktlab.model.expr import INFINITY, Expr, Symbol
from kktlab.model.names import canonical, split
from kktlab.model.statement import Constraint, Statement, Trait

_EXAMPLE = "min x^2 + y^2 subject to x + y >= 1"


def read(text: str, *, extrema: bool = False) -> Statement:
    """Return the problem that a text states.

    Text that asks for both extrema is refused, unless `extrema` is set; then it is a minimum.

    >>> statement = read("max xy s.t. 3x + 2y = 24")
    >>> statement.objective, statement.variables
    (x*y, (x, y))
    """
    if not isinstance(text, str) or not text.strip():
        raise ParseError(f"There is no problem here. Write one as text, such as: {_EXAMPLE}")
    with pointing_into(text):
        tokens = idioms.with_heading(brackets.paired(scan(text)))
        if not any(token.is_("MARK", *SENSES) for token in tokens):
            raise Fault(at(tokens, 0), f"Start the objective with min or max, as in: {_EXAMPLE}")
        tokens = words.separated(idioms.tidied(brackets.continued(tokens)))
        return _Problem(text, tokens).statement(extrema)


def read_file(path: str | os.PathLike[str], *, extrema: bool = False) -> Statement:
    """Return the problem in a file. An error names the file."""
    text = files.decode(files.read_bytes(path, 4 * (limits.LENGTH + 2)), str(path))
    try:
        return read(text, extrema=extrema)
    except KKTLabError as error:
        raise type(error)(f"{path}: {error}") from None


def natural_order(symbol: Symbol) -> tuple[object, ...]:
    """Sort x before y, and x2 before x10."""
    stem, subscripts = split(symbol.name)
    return stem.lower(), stem, [(len(s) if s.isdigit() else 99, s) for s in subscripts]


def standing_alone(tokens: Sequence[Node]) -> set[str]:
    """Return the names that are used other than as a function or an exponent might be."""
    found = set()
    for i, token in enumerate(tokens):
        if token.type == "NAME":
            j = i + 1
            if at(tokens, j).value == "_":
                j = brackets.closing(tokens, j + 1) + 1
            is_raised = token.value == "T" and "^" in (
                at(tokens, i - 1).value,
                at(tokens, i - 2).value,
            )
            if not is_raised and not at(tokens, j).is_("OPEN", "("):
                found.add(token.value)
    return set(map(canonical, found))


class _Problem:
    def __init__(self, text: str, tokens: list[Node]) -> None:
        self.tokens, self.scope = tokens, Scope(standing_alone=standing_alone(tokens))
        self.reader = Reader(text, self.scope)
        self.clauses = sorted_clauses(parsed(tokens), "where")
        self.roles: dict[str, str] = {}  # the heading under which each name was declared
        self.is_scalar = not any(
            t.value in ("_", "in", "‖", "|", "T", "⊤", "'", "for", "..") for t in tokens
        )

    def statement(self, extrema: bool) -> Statement:
        goal = next((clause for clause in self.clauses if clause.heading in SENSES), None)
        if goal is None:
            raise Fault(self.tokens[-1], f"The objective is missing. Write it, as in: {_EXAMPLE}")
        if goal.heading == "extrema" and not extrema:
            raise Fault(
                next(token for token in self.tokens if token.is_("MARK", "extrema")),
                "This asks for a minimum and a maximum. Get both with 'kktlab solve --extrema' "
                "or kl.parse(text, extrema=True).extrema(), or write 'min' or 'max' for one.",
            )
        self.declare()
        others = [c for c in self.clauses if c is not goal and self.is_left_after_defining(c)]
        name, objective = self.objective(goal)
        stated: list[Constraint] = []
        assumed: list[Constraint] = []
        for clause in others:
            if clause.signs or not (clause.heading in DECLARING or clause.traits):
                (assumed if clause.heading == "given" else stated).extend(
                    constraints(self.reader, clause)
                )
        variables, parameters = self.sorted_names(objective, stated + assumed)
        # "given x + y = 1" and "where a > 0" are told apart by what they speak of.
        moved = [c for c in assumed if c.relation.symbols & set(variables)]
        assumed = [c for c in assumed if c not in moved]
        statement = Statement(
            "max" if goal.heading == "max" else "min",
            objective,
            (*stated, *moved),
            variables,
            parameters,
            tuple(assumed),
            name,
        )
        self.check(statement, goal.node)
        return statement

    def declare(self) -> None:
        reader, scope = self.reader, self.scope
        if not self.is_scalar:
            declarations.note_ranges(reader, self.clauses)
        for clause in self.clauses:
            is_member = [sign.value for sign in clause.signs] == ["in"]
            is_declaring = clause.heading in DECLARING
            if not (is_member or is_declaring or clause.traits):
                continue
            if is_declaring and self.is_matrix_order(clause):
                clause.traits.add(
                    Trait.DEFINITE if clause.signs[0].value == "≻" else Trait.SEMIDEFINITE
                )
                clause.node = clause.sides[0]
            found = (
                declarations.space(reader, clause.sides[1]) if is_member else declarations.Space()
            )
            names = list(clause.sides[:1] if is_member else clause.sides)
            if (
                names[0].is_("group", "(")
                and all(map(is_name, names[0].items))
                and (is_member or not clause.signs)
            ):
                names, found = list(names[0].items), replace(found, sizes=())
            elif not clause.signs and not is_name(names[0]):
                raise Fault(names[0], "Only names can be declared. Separate them with commas.")
            for name in filter(is_name, names):
                is_constant = (
                    name.value in ("pi", "π", "e", *INFINITIES)
                    and name is not clause.sides[0]
                    and name.type == "NAME"
                )
                if not is_constant and (
                    is_declaring or found.sizes or found.traits or clause.traits - {"free"}
                ):
                    key = canonical(declarations.declare(reader, clause, name, found).name)
                    if is_declaring and (
                        name is names[0]
                        or clause.heading == "given"
                        or len(names) == 3
                        or not clause.signs
                        or is_member
                    ):
                        self.give_role(key, clause, name)
                    elif key not in self.roles:
                        scope.undeclared[key] = name
        if not self.is_scalar or any(t.type == "NAME" and t.value[-1] == "2" for t in self.tokens):
            declarations.infer(reader, self.clauses)

    def is_matrix_order(self, clause: Clause) -> bool:
        known = self.scope.array(clause.sides[0].value)
        is_order = [sign.value for sign in clause.signs] in (["⪰"], ["≻"]) and clause.sides[1].is_(
            "NUMBER", "0"
        )
        return (
            is_order
            and clause.sides[0].type == "NAME"
            and known is not None
            and len(known.shape) == 2
        )

    def give_role(self, key: str, clause: Clause, name: Node) -> None:
        role = "given" if clause.heading == "given" else "over"
        is_bound = bool(clause.signs) and clause.signs[0].value != "in"
        if role == "over" and len(clause.sides) == 3 and name is not clause.sides[1]:
            if key not in self.roles:
                self.scope.undeclared[key] = name
        elif self.roles.setdefault(key, role) != role and not is_bound:
            raise Fault(name, f"{name.value} is both given and a variable. Declare it once.")

    def is_left_after_defining(self, clause: Clause) -> bool:
        """Take the "g(x, y) =" off a clause, and say whether a constraint remains."""
        if clause.heading in ("over", "under") or not self.define(clause):
            return True
        clause.node = joined("clause", clause.node.parts[2:])
        return bool(clause.signs)

    def define(self, clause: Clause) -> str | None:
        """Enter the function that a clause defines, if it does, and return its name."""
        head, reader = clause.sides[0], self.reader
        if head.type != "term" or len(head.parts) != 2 or at(clause.signs, 0).value != "=":
            return None
        name, group = head.parts
        if not (is_name(name) and group.is_("group", "(") and all(map(is_name, group.items))):
            return None
        base, scripts = parts_of(name)
        spelt = reader.spelt(base, [script for _, script in scripts])
        if spelt is None or canonical(spelt) in self.scope.functions:
            return None
        is_factor = canonical(spelt) in self.scope.standing_alone and len(group.items) == 1
        if is_factor and clause.heading not in SENSES:
            return None
        body = reader.whole(clause.sides[1])
        if not body.symbols and clause.heading not in SENSES:
            return None  # "g(x, y) = 0" uses g
        met = set(self.scope.symbols)
        arguments = [a for a in map(reader.expr, group.items) if isinstance(a, Symbol)]
        for key in set(self.scope.symbols) - met:  # the x of f(x) = x1 + x2
            del self.scope.symbols[key], self.scope.undeclared[key]
            self.scope.values.pop(key, None)
        self.scope.functions[canonical(spelt)] = arguments, body
        if len(arguments) == 1 and not arguments[0].symbols & body.symbols:
            self.scope.functions.pop(canonical(spelt))
        return spelt

    def objective(self, goal: Clause) -> tuple[str | None, Expr]:
        name, sides = None, goal.sides
        if goal.signs:
            name = self.define(goal)
            if name is None and is_name(sides[0]):
                base, scripts = parts_of(sides[0])
                name = self.reader.spelt(base, [script for _, script in scripts])
            if name is None or len(sides) > 2 or goal.signs[0].value != "=":
                message = (
                    "An objective has no relation in it. Put 'subject to' before the constraints."
                )
                raise Fault(goal.signs[-1], message)
        value = self.reader.whole(sides[-1])
        if name and canonical(name) in self.scope.symbols:
            raise Fault(sides[0], f"{name} names both the objective and a value in it. Rename one.")
        if name:
            self.scope.values[canonical(name)] = value
        for index in ranges.free_indices(self.scope, value):
            refuse_if_summed(index, sides[-1], value)
            raise Fault(
                sides[-1], f"The objective depends on the index {index}. Put sum_{index} before it."
            )
        if value.shape:
            sizes = " × ".join(map(str, value.shape))
            message = f"The objective must be a number, not an array of size {sizes}. Use a sum or a norm, and a point in decimals."
            raise Fault(sides[-1], message, ShapeError)
        return name, value

    def sorted_names(
        self, objective: Expr, stated: Sequence[Constraint]
    ) -> tuple[tuple[Symbol, ...], tuple[Symbol, ...]]:
        """Return the variables and the parameters."""
        scope, headings = self.scope, {clause.heading for clause in self.clauses}
        sizes = [size for symbol in scope.symbols.values() for size in symbol.sizes]
        if not self.is_scalar or any(t.type == "SUM" for t in self.tokens):
            sides = [
                objective,
                *(side for c in stated for side in (c.relation.left, c.relation.right)),
            ]
            overs = [e.over for side in sides for e in side.walk() if isinstance(e, Sum)]
            overs += [over for constraint in stated for over in constraint.ranges]
            sizes += [end for over in overs for end in (over.start, over.stop)]
        size_names = {canonical(s.name) for size in sizes for s in size.symbols} & set(
            scope.symbols
        )
        others = [key for key in scope.symbols if key not in self.roles and key not in size_names]
        for key in others:
            if "over" in headings:
                name = scope.symbols[key]
                raise Fault(
                    scope.undeclared.get(key, NOTHING),
                    f"{name} is not declared. Add it after 'over' if it is a variable, "
                    f"or write 'given {name}' if it is a parameter.",
                )
            self.refuse_lost_exponent(key)
        rest = sorted((scope.symbols[key] for key in others), key=natural_order)
        given, over = (
            [scope.symbols[k] for k, r in self.roles.items() if r == role]
            for role in ("given", "over")
        )
        given += sorted(
            (scope.symbols[k] for k in size_names if k not in self.roles), key=natural_order
        )
        if clash := [s for s in over if canonical(s.name) in size_names]:
            raise Fault(self.tokens[0], f"{clash[0]} is both a size and a variable. Rename one.")
        return (
            (tuple(over), (*given, *rest))
            if "under" in headings
            else ((*over, *rest), tuple(given))
        )

    def refuse_lost_exponent(self, key: str) -> None:
        """Refuse x2 beside x: text copied from a PDF loses its exponents."""
        name, known = self.scope.symbols[key].name, self.scope.symbols
        if (m := re.fullmatch(r"(\D)([2-9])", name)) and m[1] in known and f"{m[1]}_1" not in known:
            node = self.scope.undeclared[key]
            raise two_readings(node, name, f"{m[1]}^{m[2]}", f"a name of its own, {m[1]}_{m[2]}")

    def check(self, statement: Statement, goal: Node) -> None:
        if not statement.variables:
            raise Fault(goal, "This problem has no variables. Name them, as in 'over x, y'.")
        for variable in statement.variables:
            if variable.traits - {Trait.FAMILY}:
                cure = (
                    "Only a given matrix can be symmetric or definite. Remove that, or use 'given'."
                )
                place = next((t for t in self.tokens if t.value == variable.name), goal)
                raise Fault(
                    place,
                    REFUSALS["integer"] if Trait.SIGN in variable.traits else cure,
                    UnsupportedError,
                )
        infinite = [t for t in self.tokens if t.value in INFINITIES]
        if infinite and any(_is_infinite(e) for e in statement.expressions()):
            raise Fault(infinite[0], "Infinity can only be an open end, as in x < oo. Remove it.")
        taken = set(self.scope.symbols)
        labels = [clause.label for clause in self.clauses if clause.label]
        names = [
            c.multiplier for c in (*statement.constraints, *statement.assumptions) if c.multiplier
        ]
        for label, name in zip(labels, names, strict=False):
            if canonical(name) in taken:
                raise Fault(label, f"The name {name} is in use. Give this multiplier another.")
            taken.add(canonical(name))


def _is_infinite(expr: Expr) -> bool:
    children = expr.children[:1] if type(expr).__name__ == "Norm" else expr.children
    return expr == INFINITY or any(map(_is_infinite, children))
