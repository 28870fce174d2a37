import kktlab as kl


def test_a_letter_is_never_both_summed_over_and_free():
    text = "given a in R^N\nover x in R^N\nmin (sum_i x_i)^2 s.t. x_i >= a_i for i = 1..N"
    assert "2Σⱼ xⱼ − μᵢ = 0 for i = 1..N" in str(kl.parse(text).kkt())
