"""Each step of branch and bound, against feasible points that it must not lose."""

import numpy as np
import pytest
from numeric.wavy import TERMS, program_of, wavy

from kktlab.deadline import Deadline
from kktlab.solve.numeric.arithmetic import Intervals, joined
from kktlab.solve.numeric.certify import certified
from kktlab.solve.numeric.propagation import propagate
from kktlab.solve.numeric.region import Region, height_of
from kktlab.solve.numeric.relaxation import Relaxation
from kktlab.solve.numeric.search import local_optima

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

SMOOTH = [term for term in TERMS if "abs" not in term and "max" not in term]


def boxes_around(region, centres, radii):
    boxes = joined([region.whole()] * centres.shape[1], axis=1)
    n = region.tape.n
    boxes[:n] = boxes[:n].meet(Intervals(centres - radii[0], centres + radii[1]))
    propagate(region.tape, boxes, rounds=2)
    return boxes


@pytest.mark.parametrize("seed", range(12))
def test_shrinking_a_box_keeps_its_feasible_points(seed):
    problem, random = wavy(seed, count=60), np.random.default_rng(seed)
    region, points = Region(problem.program), problem.samples[:, :8]
    radii = random.random((2, *points.shape)) * 10.0 ** random.integers(-5, 2, points.shape[1])
    boxes = boxes_around(region, points, radii + 1e-12)
    # A ceiling just above each point leaves the least room for error.
    boxes.high[region.height] = problem.heights[:8] + 1e-12
    relaxation = Relaxation(region.tape, np.r_[region.height, region.operands])
    for _ in range(2):
        relaxation.tighten(boxes, np.zeros(region.tape.size), Deadline.after(60))
        propagate(region.tape, boxes, rounds=2)
    z = region.tape.values(points)
    slack = 1e-12 * (1 + np.abs(z))
    assert points.size and ((boxes.low <= z + slack) & (z - slack <= boxes.high)).all()


def test_the_relaxation_sees_what_intervals_miss():
    region = Region(program_of("min x^2 - 2x + x y - y s.t. 0.9 <= x <= 1.1, 0 <= y <= 0.1"))
    box = region.whole()
    assert box.low[region.height, 0] < -1.4
    Relaxation(region.tape, np.r_[region.height]).tighten(box, box.middle[:, 0], Deadline.after(60))
    assert -1.02 < box.low[region.height, 0] <= -1.0025


@pytest.mark.parametrize("seed", range(100, 108))
def test_no_point_of_a_basin_is_lower_than_its_centre(seed):
    problem = wavy(seed, SMOOTH)
    region, radii = Region(problem.program), 10 * 0.7 ** np.arange(30)
    for estimate in local_optima(region.program, Deadline.after(60)):
        point = certified(region.program, estimate)
        if point is not None and (basin := region.basin(point)):
            centre = np.array(estimate.x)[:, None]
            boxes = boxes_around(region, np.tile(centre, len(radii)), [radii, radii])
            reach = radii[basin.covers(boxes)].max()
            is_inside = (np.abs(problem.samples - centre) <= reach).all(axis=0)
            assert (problem.heights[is_inside] >= height_of(point).low - 1e-12).all()


def test_a_basin_does_not_reach_another_solution_of_the_equations():
    region = Region(program_of("min 0*x + 1 s.t. x^2 + y^2 = 25, x y = 9"))
    estimate = next(local_optima(region.program, Deadline.after(60)))
    assert not region.basin(certified(region.program, estimate)).covers(region.whole())[0]
