"""A lecture course on maximum margins, worked by the general layers from the problems' own text.

`problems` states them. `derivation` derives the theory at any size, with `canonical`, `kinds` and
`kernel_step`. `exact` solves a small `sample`; `kernel_matrix`, `mercer` and `features` supply its
kernels. `robustness`, `capacity`, `risk`, `perceptron` and `regularisation` say why a fat margin
is wanted. `pictures` and `figures` draw.
"""
