import pickle

import kktlab as kl


def test_a_solution_can_be_sent_to_another_process():
    solution = kl.parse("min (x-2)^2 + (y-1)^2 s.t. y = x^3").solve()
    copy = pickle.loads(pickle.dumps(solution))
    assert (copy.value, str(copy)) == (solution.value, str(solution))
