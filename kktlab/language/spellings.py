"""Every spelling of each token: plain, Unicode, Python, Wolfram and LaTeX."""

from kktlab.model.functions import FUNCTIONS
from kktlab.model.statement import Trait

_SIGNS = {
    ("RELATION", "<="): r"<= =< ≤ ⩽ ≦ \le \leq \leqslant \leqq",
    ("RELATION", ">="): r">= => ≥ ⩾ ≧ \ge \geq \geqslant \geqq",
    ("RELATION", "⪯"): r"⪯ ≼ \preceq",
    ("RELATION", "⪰"): r"⪰ ≽ \succeq",
    ("RELATION", "≻"): r"≻ \succ",
    ("RELATION", "<"): r"< \lt",
    ("RELATION", ">"): r"> \gt",
    ("RELATION", "="): r"= == := ≔ \coloneqq",
    ("RELATION", "!="): r"!= <> ~= =/= ≠ \ne \neq",
    ("RELATION", "in"): r"∈ ∊ \in",
    ("SIGN", "+"): "+",
    ("SIGN", "-"): "- − – — ‐ ‑ ‒",
    ("SIGN", "±"): r"± \pm",
    ("TIMES", "*"): r"* ∗ × @ \times \ast",
    ("TIMES", "·"): r"· ⋅ ∙ • \cdot \bullet",
    ("TIMES", ".*"): r".* ⊙ ∘ \odot \circ",
    ("TIMES", "/"): r"/ ÷ ∕ ⁄ ./ \div",
    ("SCRIPT", "^"): "^ ** .^ ˆ",
    ("SCRIPT", "_"): r"_ \_",
    ("PRIME", "'"): "' ′ ’",
    ("PRIME", "T"): "ᵀ .T",
    ("NAME", "⊤"): r"⊤ \top \intercal \prime",
    ("NAME", "oo"): r"∞ \infty",
    ("NAME", "R"): r"ℝ \R \Re \RR \reals",
    ("NAME", "Z"): r"ℤ ℕ \Z",
    ("NAME", "l"): r"\ell",
    ("DOTS", ".."): r".. ... … ⋯ \dots \ldots \cdots \dotsc \dotsb",
    ("COMMA", ","): ",",
    ("MARK", "and"): r"&& ∧ \land \wedge",
    ("MARK", ";"): ";",
    ("MARK", "line"): "\\\\ \\newline \\cr",
    ("MARK", "for"): r"∀ \forall",
    ("MARK", ":"): r": \colon \mid",
    ("ARROW", "->"): r"-> → ⟶ \to \rightarrow \longrightarrow",
    ("OPEN", "("): "(",
    ("OPEN", "["): r"[ \lbrack",
    ("OPEN", "{"): "{",
    ("OPEN", "\\{"): r"\{ \lbrace",
    ("OPEN", "<"): r"⟨ 〈 \langle",
    ("OPEN", "|"): r"\lvert",
    ("OPEN", "‖"): r"\lVert",
    ("CLOSE", "("): ")",
    ("CLOSE", "["): r"] \rbrack",
    ("CLOSE", "{"): "}",
    ("CLOSE", "\\{"): r"\} \rbrace",
    ("CLOSE", "<"): r"⟩ 〉 \rangle",
    ("BAR", "|"): r"| ∣ \vert \rvert",
    ("BAR", "‖"): r"‖ ∥ \| \Vert \rVert \parallel",
    ("FUNCTION", "√"): "√",
    ("FUNCTION", "∛"): "∛",
    ("FUNCTION", "∜"): "∜",
    ("SUM", "sum"): r"∑ Σ \sum",
    ("SUM", "prod"): r"∏ \prod",
    ("PAIR", "frac"): r"\frac \tfrac \dfrac \cfrac \nicefrac",
    ("UNDERSET", ""): r"\underset",
}
SIGNS = {spelling: token for token, spellings in _SIGNS.items() for spelling in spellings.split()}

# A function's spellings, in lower case, and the name that expressions.py knows it by.
_OWN = "sqrt cbrt log2 log10 sec csc cot norm dot pow transpose inv sum_squares quad_form rational"
FUNCTION_NAMES = (
    {name.lower(): name for name, function in FUNCTIONS.items() if function.typed}
    | {name: name for name in _OWN.split()}
    | {f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan")}
    | {"ln": "log", "fabs": "abs", "power": "pow", "inverse": "inv", "sumsq": "sum_squares"}
)
# These are also everyday names, so they are functions only before a bracket.
ONLY_CALLED = frozenset({"sec", "pow", "power", "inv", "inverse", "dot", "norm", "rational"})

SYMPY_RELATIONS = {"Eq": "=", "Le": "<=", "Ge": ">=", "Lt": "<", "Gt": ">", "Ne": "!="}
INFINITIES = frozenset({"oo", "inf", "Inf", "infinity", "Infinity"})
GREEK_VARIANTS = {f"var{name}": name for name in ("epsilon", "phi", "theta", "rho")}

ARG = r"arg[\s\\,]*"
_THE = r"(?:\s+the\b)?"
_METHOD = r"(?:us(?:e|ing)\s+(?:the\s+method\s+of\s+)?lagrange\s+multipliers(?:\s+to|,)?\s+)?"
_FIND = rf"{_METHOD}(?:(?:find|determine|compute|what\s+(?:is|are))\s+)?(?:the\s+)?"
_KIND = r"(?:(?:absolute|global|constrained)\s+)?"
_OF = r"(?:\s+values?)?\s+of"
_FUNCTION = rf"(?:{_THE}\s+(?:objective\s+)?function\b)?"
_CONSTRAINTS = r"(?:constraints?|conditions?|restrictions?)"
_EITHER = r"(?:max|min)(?:imum|ima|imi[sz]e)?"

# Patterns for words and phrases, tried in order and in any letter case.
PHRASES = {
    ("MARK", "extrema"): rf"{_FIND}{_KIND}(?:extrem(?:a|um|i[sz]e|e\s+values?)|optimi[sz]e"
    rf"|{_EITHER}(?:\s+(?:and|or){_THE}\s+|/){_EITHER})(?:{_OF})?{_FUNCTION}",
    ("MARK", "min"): rf"(?:{_FIND}{_KIND}(?:min(?:imum)?|smallest|least){_OF}|minimum"
    rf"|n?minimi[sz]e|(?:find|n)?min(?:imum|value)(?=\[)|{ARG}min){_FUNCTION}",
    ("MARK", "max"): rf"(?:{_FIND}{_KIND}(?:max(?:imum)?|largest|greatest){_OF}|maximum"
    rf"|n?maximi[sz]e|(?:find|n)?max(?:imum|value)(?=\[)|{ARG}max){_FUNCTION}",
    ("MARK", "subject to"): r"(?:subject(?:ed)?[\s\\~,;_]*to|under|with(?=\s+(?:the|constr)))"
    rf"(?:{_THE}(?:\s+following)?\s+{_CONSTRAINTS}(?:\s+that)?)?"
    r"|s\.[\s\\,]*t\b\.?|s/t(?=\s+\w)"
    rf"|su[bj]+\.?\s+to|(?:such|so|given|provided)\s+that|{_CONSTRAINTS}|bounds|when"
    r"|(?:on|over|along)\s+the\s+(?:unit\s+|closed\s+)?(?:circle|ellipse|sphere|ellipsoid|plane"
    r"|line|curve|surface|dis[ck]|ball|region|parabola|hyperbola)|on(?=\s)",
    ("MARK", "where"): r"where|with(?!\s+respect)|let",
    ("MARK", "end"): r"end(?=\s*\Z)",
    ("REFUSED", "all"): r"all(?:\s+the)?\s+variables",
    ("MARK", "given"): r"given|parameters?",
    ("MARK", "over"): r"(?<!\\)over|(?:decision\s+)?variables?|var(?=\s+[a-z])"
    r"|with\s+respect\s+to|w\.r\.t\b\.?|wrt",
    ("MARK", "for"): r"for\s*(?:all|each|every)|for",
    ("MARK", "and"): r"and",
    ("MARK", Trait.SEMIDEFINITE): r"(?:is\s+)?(?:positive[\s-]+semi-?definite|psd)",
    ("MARK", Trait.DEFINITE): r"(?:is\s+)?(?:positive[\s-]+definite|spd)",
    ("MARK", Trait.SYMMETRIC): r"(?:is\s+)?symmetric",
    ("MARK", "free"): r"(?:(?:is|are)\s+)?(?:free|urs|unrestricted(?:\s+in\s+sign)?|real)",
    ("BOUND", ">="): r"(?:(?:is|are)\s+)?non-?negative",
    ("BOUND", ">"): r"(?:(?:is|are)\s+)?positive",
    ("RELATION", "in"): r"in",
    ("DOTS", ".."): r"to",
    ("REFUSED", "integer"): r"integers?|binary|(?:int|bin|gin)(?=\s+[a-z])|generals?",
    ("REFUSED", "or"): r"or|if|else|otherwise",
}

REFUSALS = {
    "identity": "If I is the identity, multiply it out, as in A x + t x. If not, declare it.",
    "mixed": "Write a mixed number as a fraction or a decimal: 3/2 or 1.5.",
    "all": "Name the variables, as in x, y >= 0.",
    "integer": "kktlab works with real variables, not whole numbers. "
    "Leave this out to solve the continuous problem.",
    "or": "Constraints cannot be alternatives or depend on a condition. "
    "Solve one problem for each case, or use abs, min or max.",
}

# LaTeX that only sets type or space.
LAYOUT = (
    r"\\(?:begin|end)\{(?:array|tabular|alignat\*?|alignedat)\}(?:\{[^{}]{0,40}\})?"
    r"|\\(?:begin|end)\{(?![pb]?matrix)[a-zA-Z]+\*?\}|\\(?:label|tag|[hv]space|phantom)\*?\{[^{}]*\}"
    r"|\\left\\\{(?=\s*\\begin)|\\(?:left|right)\.|\\q?quad|\\[,;:! ()\[\]]|\\(?=\n)"
    r"|\\(?:displaystyle|textstyle|nonumber|notag|enspace|rm|bf)(?![a-zA-Z])|(?<!&)&(?!&)|\$|~(?!=)"
)
SIZING = r"\\(?:left|right|middle|[bB]igg?[lrm]?|(?:no)?limits|!)(?![a-zA-Z])"
FONTS = (
    r"text(?:rm|bf|it|normal|sf)?|math(?:rm|bf|it|sf|bb|cal|op)|operatorname\*?|mbox"
    r"|boldsymbol|bm|vec|pmb"
)
