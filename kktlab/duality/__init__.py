"""Dual problems, by general rules: minimise L over each variable in turn, then tidy.

`preparation` settles which constraints get multipliers, and `reformulation` names awkward
arguments. `infimum` picks a rule for each variable, from `separable`, `quadratics`, `norms` and
`kept`; the rules share a `Working`. `tidying` removes slack multipliers, and `strength` says
whether there is a gap. `methods` runs all this, and falls back on the Wolfe dual.
"""

from kktlab.duality.derivation import Derivation
from kktlab.duality.methods import derived_again, dualise

__all__ = ["Derivation", "derived_again", "dualise"]
