"""From what a student typed, or a dict, to an Answer."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import count, groupby, product
from typing import Any, TypeAlias

from kktlab.errors import KKTLabError, LimitError, ParseError
from kktlab.model.expr import Expr
from kktlab.model.symbolic import from_sympy
from kktlab.model.values import Undecided
from kktlab.solve.solution import Status
from kktlab.verify.answer import NO_SOLUTION, Answer, Stated, Typed
from kktlab.verify.naming import Names, Target, key
from kktlab.verify.notation import VALUE, Nested, excerpt, items, nested, plain
from kktlab.verify.numbers import exact_number, read_number

LONGEST_ANSWER = 100_000
MOST_POINTS = 64
_MOST_FREE_SIGNS = 6

Formula: TypeAlias = str | Expr
Written: TypeAlias = dict[str, list[Formula]]  # for each name, the ways in which its value is put

_CLAIMS = {
    r"infeasible|not feasible|no feasible (?:point|solution)s?|feasible (?:set|region) is empty"
    r"|empty feasible (?:set|region)": {Status.INFEASIBLE},
    r"unbounded(?: (?:from )?(?:below|above))?": {Status.UNBOUNDED},
    r"(?:not|never)[ _](?:attained|achieved|reached)|unattained": {Status.NOT_ATTAINED},
    r"no (?:global |finite |optimal )?(?:solution|minimum|maximum|optimum|min|max|"
    r"(?:minimi|maximi|optimi)[sz]er)s?|does(?: not|n.t) exist|dne|none": NO_SOLUTION,
}
# Words that belong only to a claim about the minimum, or only to one about the maximum.
_SIDES = {
    "min": r"\b(?:below|min(?:imum|imi[sz]er)?s?|inf(?:imum)?)\b",
    "max": r"\b(?:above|max(?:imum|imi[sz]er)?s?|sup(?:remum)?)\b",
}
_AROUND_CLAIMS = (
    r"\b(?:the|this|problem|it['’]s|it|there|is|has|but|and|so|as|since|because|which|exists?|objective"
    r"|function|minimum|maximum|solution|answer)\b|[,;:!()]|\.(?!\d)"
)


def read_answer(answer: Any, names: Names) -> Answer:
    """Return the answer in a text, a mapping from names to values, a point or a list of these."""
    if isinstance(answer, str):
        if len(answer) > LONGEST_ANSWER:
            raise LimitError(f"The answer is over {LONGEST_ANSWER:,} characters long. Shorten it.")
        if is_claim(answer):
            return _claim(answer, names)
        points = _points_in_text(answer, names)
    else:
        points = _points_in_data(answer, names)
    if not points or not all(points):
        raise ParseError("The answer is empty. Write it as in 'x = 1, y = 2', or 'unbounded'.")
    targets = names.resolve(list(dict.fromkeys(name for point in points for name in point)))
    linked = [signed for point in points for signed in _with_signs(point, linked=True)]
    if len(linked) > MOST_POINTS:
        raise LimitError(f"The answer has more than {MOST_POINTS} points. Give fewer.")
    free = [signed for point in points for signed in _with_signs(point, linked=False)]
    priced = names.program.constraints
    return Answer(
        tuple(_stated(point, targets, names) for point in linked),
        implied=tuple(_stated(p, targets, names) for p in free[:MOST_POINTS] if p not in linked),
        renamed={
            name: priced[k].multiplier
            for name, k in targets.items()
            if isinstance(k, int) and key(priced[k].multiplier.name) not in (name, f"{name}_1")
        },
    )


def is_claim(text: str) -> bool:
    """Say whether a text has words that deny that there is a solution."""
    return any(re.search(rf"\b(?:{pattern})\b", text, re.IGNORECASE) for pattern in _CLAIMS)


def _claim(text: str, names: Names) -> Answer:
    """Return the claim that there is no solution."""
    sides = {sense for sense, words in _SIDES.items() if re.search(words, text, re.IGNORECASE)}
    claim, rest = NO_SOLUTION, text
    for pattern, statuses in _CLAIMS.items():
        rest, found = re.subn(rf"\b(?:{pattern})\b", " ", rest, flags=re.IGNORECASE)
        claim = claim & statuses if found else claim
    unclear = ParseError(
        f"Cannot read '{excerpt(text)}'. Give a point, or write infeasible, unbounded or "
        "'infimum 0, not attained'."
    )
    bound = None
    if re.sub(_AROUND_CLAIMS, "", rest, flags=re.IGNORECASE).strip():
        words = r"\b(?:but|which|problem|has)\b|\bis\s*(?=\W*$)|\(\s*\)"
        said = list(items(plain(re.sub(words, " ", rest, flags=re.IGNORECASE))))
        if len(said) != 1 or len(said[0]) != 2 or said[0][0] != VALUE:
            raise unclear
        claim, bound = (
            claim & {Status.NOT_ATTAINED},
            read_number(said[0][1], names.program.statement),
        )
    if not claim or len(sides) > 1:
        raise unclear
    return Answer(
        claim=claim, bound=bound, is_reversed=bool(sides - {names.program.statement.sense})
    )


def _points_in_text(text: str, names: Names) -> list[Written]:
    statement = names.program.statement
    words = frozenset(s.name for s in (*statement.variables, *statement.parameters))
    text = _without_decimal_commas(plain(text, words), len(statement.variables))
    listed = _with_vectors_joined(items(text), names)
    if len(listed) == len(statement.variables) > 1 and all(
        len(sides) == 1 and isinstance(nested(sides[0]), str) for sides in listed
    ):
        listed = [[f"({', '.join(sides[0] for sides in listed)})"]]
    points: list[Written] = [{}]
    for said in _point_by_point(list(_assignments(listed, names))):
        if said.keys() & points[-1].keys():  # a name that comes again starts another point
            points.append({})
        points[-1] |= said
        if len(points) > MOST_POINTS:
            break
    # In "x = 1 or x = -1, y = 0" the y belongs to both points.
    uses = Counter(name for point in points for name in point)
    shared = {n: v for p in points for n, v in p.items() if uses[n] == 1 and names.is_variable(n)}
    return [shared | point for point in points]


def _point_by_point(said: list[Written]) -> list[Written]:
    """Read "x = 1 or -1, y = 2 or -2" as "x = 1, y = 2; x = -1, y = -2"."""
    runs = [list(run) for _, run in groupby(said, key=frozenset)]
    lists = [run for run in runs if len(run) > 1]
    if len(lists) < 2 or len(runs) > len(set(map(frozenset, said))):
        return said
    if len(set(map(len, lists))) > 1:
        raise ParseError("The names have different numbers of values. Write out each point.")
    return [run[k % len(run)] for k in range(len(lists[0])) for run in runs]


def _with_vectors_joined(listed: Iterable[list[str]], names: Names) -> list[list[str]]:
    """Read "w = 1, -1" as "w = (1, -1)" if w is a vector."""
    groups: list[tuple[list[str], list[str]]] = []
    for sides in listed:
        if len(sides) == 1 and groups and groups[-1][1] and isinstance(nested(sides[0]), str):
            groups[-1][1].append(sides[0])
        else:
            is_vector = len(sides) == 2 and names.is_array(key(sides[0]))
            groups.append((sides, sides[1:] if is_vector else []))
    return [[sides[0], f"({', '.join(more)})"] if more[1:] else sides for sides, more in groups]


def _without_decimal_commas(text: str, variables: int) -> str:
    def as_point(found: re.Match[str]) -> str:
        whole, part = found[2], found[3]
        is_thousands = len(part) == 3 and len(whole) <= 3 and whole[0] != "0"
        if is_thousands or (variables == 1 and part[0] != "0" and whole != "0"):
            raise ParseError(
                f"'{excerpt(whole + ',' + part)}' has two readings. Write a decimal with a point, "
                "thousands without a comma, and two numbers with a space after the comma."
            )
        return f"{found[1]}{whole}.{part}"

    return re.sub(r"(= *[-±]?)(\d+),(\d+(?![\d.])|\d{3}(?=\.))", as_point, text)


def _assignments(listed: Iterable[list[str]], names: Names) -> Iterator[Written]:
    """Yield what each item says. A bare tuple is a point, and a bare number repeats a name."""
    everything: Nested = [key(x.name) for x in names.program.variables]
    last: list[Nested] = [everything]
    for sides in listed:
        if len(sides) > 1 and (call := re.fullmatch(r"([^\W\d]\w*) ?(\(.*\))", sides[0])):
            sides = [call[1], *sides[1:]]  # f(1, 1) = 2
            is_demand = set(map(key, call[2][1:-1].split(","))) <= names.parameters  # x(p, m)
            if not is_demand and not _is_name(arguments := nested(call[2]), names):
                yield _spread(everything, arguments, names)
        parts = list(map(nested, sides))
        # In x = y = 1 there are two names; in x = 1/√2 = 0.71 there are two ways to put a number.
        named = next(k for k, part in enumerate(parts) if part is parts[-1] or
                     (k and not _is_name(part, names)))  # fmt: skip
        if named:
            last = parts[:named]
        elif isinstance(parts[0], list) and isinstance(last[0], str):
            last = [everything]
        said: Written = {}
        for target, value in product(last, parts[named:]):
            for name, forms in _spread(target, value, names).items():
                said.setdefault(name, []).extend(forms)
        yield said


def _is_name(part: Nested, names: Names) -> bool:
    if isinstance(part, list):
        return all(_is_name(entry, names) for entry in part)
    name, parameters = key(part.strip("()")), names.parameters
    if name in ("e", "pi", "π", *parameters) and name not in names.own:
        return False
    return bool(re.fullmatch(r"[A-Za-z]+(?:_\d+)*", name)) and (
        not parameters or name in names.own or name.split("_")[0] in ("lambda", "mu", "nu")
    )


def _spread(target: Nested, value: Any, names: Names) -> Written:
    """Return the scalar that a value gives to each name in `target`, or to each entry of it."""
    if isinstance(target, str):
        name = key(target)
        if not isinstance(value, list):
            return {name: [value]}
        variables = [key(x.name) for x in names.program.variables]
        if name in ("x", "point") and "x_1" not in names.own and len(value) == len(variables):
            return _spread(list(variables), value, names)
        size = next(k for k in count() if f"{name}_{k + 1}" not in names.own)
        target = [f"{name}_{k + 1}" for k in range(size or len(value))]
    values = value if isinstance(value, list) else [value]
    if isinstance(value, str) and len(target) > 1:
        raise ParseError(
            f"Cannot read '{excerpt(value)}' as a point. Name each number, as in x = 1, y = 2."
        )
    if len(values) != len(target):
        raise ParseError(
            f"The answer gives {len(values)} number{'s' * (len(values) != 1)} for "
            f"({excerpt(', '.join(map(str, target)))}). Name each one, as in x = 1, y = 2."
        )
    return {
        n: v for t, u in zip(target, values, strict=True) for n, v in _spread(t, u, names).items()
    }


def _points_in_data(answer: Any, names: Names) -> list[Written]:
    if isinstance(answer, Mapping):
        said = [_spread(str(name), _formulas(value), names) for name, value in answer.items()]
        uses = Counter(name for part in said for name in part)
        if twice := next((name for name, n in uses.items() if n > 1), None):
            raise ParseError(f"The answer gives {excerpt(twice)} twice. Keep one of its values.")
        return [{name: forms for part in said for name, forms in part.items()}]
    if isinstance(answer, list | tuple) and answer and all(isinstance(a, Mapping) for a in answer):
        return [point for part in answer for point in _points_in_data(part, names)]
    values = _formulas(answer)
    is_many = isinstance(values, list) and all(isinstance(v, list) for v in values)
    everything: Nested = [key(x.name) for x in names.program.variables]
    return [_spread(everything, point, names) for point in (values if is_many else [values])]


def _formulas(given: Any, depth: int = 0) -> Any:
    """Return a Python, NumPy or SymPy value as a formula or as nested lists of them."""
    if isinstance(given, str):
        return nested(plain(given).strip(" ;"))
    if getattr(given, "is_Matrix", False):
        given = list(given) if 1 in given.shape else given.tolist()
    elif getattr(given, "is_Float", False):
        return str(given)
    elif hasattr(given, "free_symbols"):
        return from_sympy(given)
    if isinstance(given, Iterable) and getattr(given, "ndim", None) != 0 and depth < 3:
        return [_formulas(entry, depth + 1) for entry in given]
    return given if isinstance(given, Expr) else str(given)  # a float is the decimal it prints as


def _with_signs(point: Written, linked: bool) -> list[Written]:
    """Return the points that ± stands for: all upper signs and all lower, or in every way."""
    signed = [n for n, forms in point.items() if any(re.search("[±∓]", str(f)) for f in forms)]
    if not signed:
        return [point]
    if linked or len(signed) > _MOST_FREE_SIGNS or any("∓" in str(point[n]) for n in signed):
        choices = [["+-"] * len(signed), ["-+"] * len(signed)]
    else:
        choices = list(map(list, product(["+-", "-+"], repeat=len(signed))))
    return [
        point
        | {
            name: [str(form).translate(str.maketrans("±∓", signs)) for form in point[name]]
            for name, signs in zip(signed, choice, strict=True)
        }
        for choice in choices
    ]


def _stated(point: Written, targets: Mapping[str, Target], names: Names) -> Stated:
    said: dict[Target, Typed] = {}
    for name, forms in point.items():
        if targets[name] in said:
            raise ParseError(f"The answer gives {excerpt(name)} twice. Keep one of its values.")
        said[targets[name]] = _number(name, forms, names)
    coordinates = {x: said[x] for x in names.program.variables if x in said}
    prices = {k: typed for k, typed in said.items() if isinstance(k, int)}
    return Stated(coordinates, prices, said.get(None))


def _number(name: str, forms: list[Formula], names: Names) -> Typed:
    """Return the most exact of the ways in which one number is put, if they agree."""
    statement = names.program.statement
    try:
        read = [
            read_number(form, statement) if isinstance(form, str) else exact_number(form, statement)
            for form in forms
        ]
    except KKTLabError as error:
        raise type(error)(f"Cannot read what is given for {excerpt(name)}. {error}") from None
    best = min(read, key=lambda typed: typed.slack)
    # A truncated decimal beside the exact number is no reason to refuse the answer.
    with suppress(Undecided):
        if not all(t is best or t.widened(2).fits(best.value) for t in read):
            raise ParseError(f"The answer gives {excerpt(name)} values that differ. Keep one.")
    return best
