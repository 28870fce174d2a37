import pytest

import kktlab as kl


def test_a_full_stop_between_vectors_advises_an_inner_product():
    with pytest.raises(kl.KKTLabError, match=r"x\^T z"):
        kl.parse("over x in R^3, z in R^3; min x.z")
