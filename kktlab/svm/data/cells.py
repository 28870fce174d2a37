"""What the text in a column means: numbers, categories, labels, or gaps."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from unicodedata import normalize

import numpy as np

from kktlab.errors import DataError
from kktlab.svm.arrays import Array

MISSING = "?"
Place = Callable[[int], str]  # where a cell of the column is, for a message

_GAPS = {"", "?", "na", "n/a", "#n/a", "nan", "null"}
_GAPS_AMONG_NUMBERS = _GAPS | {"-", "--", "–", "—", ".", "none"}
_NUMBER = re.compile(
    r"([-+−]?[$€£]?|[$€£][-+−])(\d[\d.,'’\s]*|[.,]\d+)([eE][-+]?\d+)?\s?[$€£%]?|[-+]?(?i:inf)"
)
_ORNAMENTS = str.maketrans("−", "-", "$€£%'’ \xa0\u202f")
_GROUPED = r"[-+]?[1-9]\d{{0,2}}([{}]\d{{3}})+"


def is_gap(cell: str) -> bool:
    return cell.strip().lower() in _GAPS_AMONG_NUMBERS


def looks_numeric(cell: str) -> bool:
    return len(cell) < 100 and _NUMBER.fullmatch(cell.strip()) is not None


def holds_numbers(cells: Sequence[str]) -> bool:
    """Are most of the cells numbers? Then a word among them is a mistake, not a category."""
    given = [cell for cell in cells[:: 1 + len(cells) // 200] if not is_gap(cell)]
    given = given or [cell for cell in cells if not is_gap(cell)]
    return 2 * sum(map(looks_numeric, given)) > len(given)


def decimal_mark(columns: Sequence[Sequence[str]]) -> str | None:
    """Return the mark that these numbers show to be their decimal point, if they show one."""
    text = "".join(map("".join, columns))
    if "," not in text:
        return "." if "." in text else None
    shown = set()
    for cell in {cell.translate(_ORNAMENTS) for cells in columns for cell in cells}:
        last = max(".,", key=cell.rfind)
        if last in cell and looks_numeric(cell):
            if not re.fullmatch(_GROUPED.format(last), cell):
                shown.add(last)
            elif cell.count(last) > 1:
                shown.add(".,".replace(last, ""))
    return shown.pop() if len(shown) == 1 else None


def numbers(cells: Sequence[str], mark: str | None, place: Place) -> Array:
    """Return the cells as numbers, with NaN for gaps. `mark` is the file's decimal point."""
    if mark != ",":
        try:
            values = np.array(cells, dtype=float)
            if not np.isinf(values).any():
                return values
        except ValueError:
            pass
    if "," in "".join(cells):
        mark = decimal_mark([cells]) or mark
    elif mark != "," or not all(_well_grouped(cell.strip(), ".") for cell in cells):
        mark = "."
    known: dict[str, float] = {}
    for i, cell in enumerate(cells):
        if cell not in known:
            try:
                known[cell] = _number(cell.strip(), mark)
            except DataError as error:
                raise DataError(f"{place(i)}: {error}") from None
    return np.array([known[cell] for cell in cells])


def _well_grouped(cell: str, grouping: str) -> bool:
    whole = re.split(r"[^-+\d" + grouping + "]", cell)[0]
    return grouping not in cell or re.fullmatch(_GROUPED.format(grouping), whole) is not None


def _number(cell: str, mark: str | None) -> float:
    if is_gap(cell):
        return np.nan
    if looks_numeric(cell):
        if mark is None and "," in cell:
            raise DataError(
                f"the comma in {cell!r} could mark decimals or thousands. "
                "Save the numbers with a decimal point and no grouping."
            )
        bare, grouping = cell.translate(_ORNAMENTS), "." if mark == "," else ","
        plain = bare.replace(grouping, "").replace(",", ".")
        if _well_grouped(bare, grouping) and plain.count(".") < 2 and np.isfinite(float(plain)):
            return float(plain) / (100 if cell.endswith("%") else 1)
    raise DataError(
        f"{cell[:40]!r} is not a finite number, as the rest of its column are. "
        "Correct it, write ? for a missing value, or name the column with --category or --drop."
    )


def folded(cell: str) -> str:
    """Return one spelling for all that mean the same: "Yes." and "yes ", or "+1" and "1.0".

    One letter, alone or repeated, keeps its case: "a" and "A", or "AA" and "Aa", may well differ.

    >>> [folded(cell) for cell in ("Yes ", "+1.0", "Aa", "n/a")]
    ['yes', '1', 'Aa', '?']
    """
    cell = " ".join(normalize("NFKC", cell).split())
    if cell.lower() in _GAPS:
        return MISSING
    if whole := re.fullmatch(r"\+?(-?)0*(\d+?)([.,]0?0?|\.0+)?", cell.replace("−", "-")):
        return whole[1] + whole[2]
    cell = cell.removesuffix(".") or cell
    return cell.casefold() if len(set(cell.casefold())) > 1 else cell


def merged(cells: Sequence[str]) -> list[str]:
    """Return the sets of spellings that are read as one.

    >>> merged(["no", "Yes", "yes ", "?", "NA"])
    ['Yes = yes']
    """
    spellings: dict[str, list[str]] = {}
    for cell in sorted({cell.strip() for cell in set(cells)}):
        spellings.setdefault(folded(cell), []).append(cell[:30])
    return [" = ".join(s[:5]) for key, s in spellings.items() if len(s) > 1 and key != MISSING]


def categories(cells: Sequence[str]) -> Array:
    spelling = {cell: folded(cell) for cell in set(cells)}
    return np.array([spelling[cell] for cell in cells], dtype=object)


def labels(cells: Sequence[str]) -> Array:
    """Return the cells with each class spelt one way: as it most often is."""
    counts, usual = Counter(cells), {MISSING: MISSING}
    for cell, _ in counts.most_common():
        usual.setdefault(folded(cell), cell.strip())
    spelling = {cell: usual[folded(cell)] for cell in counts}
    return np.array([spelling[cell] for cell in cells], dtype=object)


def numbered(labels: Array) -> tuple[list[str], Array]:
    """Return the distinct labels in their natural order, and each row's place in that order."""
    names = sorted(set(labels.tolist()))
    if all(isinstance(name, str) and re.fullmatch(r"-?\d+", folded(name)) for name in names):
        names.sort(key=lambda name: float(folded(name)))
    place = {name: i for i, name in enumerate(names)}
    return [str(name) for name in names], np.array([place[label] for label in labels.tolist()])
