"""Derive the lasso's dual at any size, then watch the two values meet on some data.

The dual also tells how large the penalty must be for the fit to be x = 0: t ≥ ‖Aᵀb‖∞.
"""

import kktlab as kl

lasso = kl.parse("""
    given A in R^(m x n), b in R^m, t > 0
    over x in R^n
    minimize 1/2 ||A x - b||^2 + t ||x||_1
""")
dual = lasso.dual()
print(dual.derivation)

data = {"A": [[1, 0], [1, 1], [1, 3]], "b": [1, 3, 2]}  # here ‖Aᵀb‖∞ = 9
print(f"\n{'t':>3}  {'primal':>8}  {'dual':>8}  x")
for t in (1, 4, 9):
    fit, bound = lasso.subs(data, t=t).solve(), dual.subs(data, t=t).solve()
    print(f"{t:>3}  {fit.value!s:>8}  {bound.value!s:>8}  {list(fit.optimizers[0]['x'])}")
