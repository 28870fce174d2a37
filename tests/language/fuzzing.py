"""A seeded fuzzer. For a long run: python tests/language/fuzzing.py SECONDS [SEED]"""

import random
import re
import sys
import time
from pathlib import Path

import kktlab as kl
from kktlab.language import read_constraints, read_expression
from kktlab.language.spellings import SIGNS
from kktlab.model.expr import Symbol

TEXTS = [
    line.split(" :: ")[-1].replace("⏎", "\n")
    for name in ("spellings.txt", "refusals.txt")
    for line in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()[1:]
    if line
]
PIECE = re.compile(r"\\?[A-Za-z]+|\d+|.", re.S)
PIECES = sorted({piece for text in TEXTS for piece in PIECE.findall(text)} | set(SIGNS))
PIECES += ["\0", "\x1b[31m", "\ud800", "٣", "9" * 50, "0", "1e999", "⁽", "₌", "\r"]


def mutant(rng):
    pieces = PIECE.findall(rng.choice(TEXTS))
    for _ in range(rng.choice([1, 1, 1, 2, 2, 4])):
        start = rng.randrange(len(pieces) + 1)
        stop = start + rng.choice([0, 0, 1, 1, 2, 5])
        donor = PIECE.findall(rng.choice(TEXTS))
        cut = rng.randrange(len(donor))
        choices = [], [rng.choice(PIECES)], donor[cut : cut + rng.randint(1, 9)]
        pieces[start:stop] = rng.choice([*choices, pieces[start:stop] * rng.choice([2, 2, 60])])
    return "".join(pieces)


def check(text):
    """Return the problem in a text, or None if it was refused in the proper way."""
    names = [Symbol("x"), Symbol("y"), Symbol("w", (Symbol("n"),)), Symbol("n")]
    for read in (read_expression, read_constraints):
        try:
            read(text.rpartition("s.t." if read is read_constraints else "=")[2], names)
        except kl.KKTLabError as error:
            assert "\x1b" not in str(error)
    try:
        return kl.parse(text)
    except kl.KKTLabError as error:
        assert "\x1b" not in str(error)
        assert len(str(error)) < 1000
        return None


if __name__ == "__main__":
    rng = random.Random(int(sys.argv[2]) if sys.argv[2:] else 0)
    tried, accepted, slowest, faults = 0, 0, 0.0, {}
    while (start := time.process_time()) < float(sys.argv[1]):
        tried, text = tried + 1, mutant(rng)
        try:
            accepted += check(text) is not None
        except Exception as error:
            kind = f"{type(error).__name__}: {str(error)[:30]}"
            faults[kind] = min(faults.get(kind, text), text, key=len)
        slowest = max(slowest, time.process_time() - start)
    for kind, text in faults.items():
        print(kind, ascii(text))
    print(f"{tried} texts, {accepted} accepted, {len(faults)} faults, slowest {slowest:.2f} s")
