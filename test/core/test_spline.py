"""The native spline, against polynomials that SciPy fits to the same conditions."""

import numpy as np
import pytest
from scipy.interpolate import BPoly

from mujoco_ros.native import stepper


@pytest.mark.parametrize("order", [1, 2, 3])
def test_it_meets_its_knots_with_the_lowest_degree(order):
    times = [0.5, 0.7, 2.0]
    derivatives = np.random.default_rng(order).normal(size=(3, order, 2))
    spline = stepper.Spline(
        [(time, rows, None) for time, rows in zip(times, derivatives.tolist(), strict=True)]
    )
    for joint in range(2):
        expected = BPoly.from_derivatives(times, derivatives[:, :, joint])
        for time in np.linspace(0.5, 1.99, 30):
            sample = [row[joint] for row in spline.at(time)[:3]]
            assert sample == pytest.approx([float(expected(time, n)) for n in range(3)], abs=1e-9)


def test_it_stands_still_outside_its_knots_and_efforts_are_linear():
    spline = stepper.Spline([(1.0, [[2.0], [5.0]], None), (3.0, [[4.0], [5.0]], [8.0])])
    np.testing.assert_equal(spline.at(0.0), [[2], [0], [0], [np.nan]])
    assert spline.at(1.5)[3] == [2.0]
    assert spline.at(3.0) == [[4], [0], [0], [8]]


def test_rows_of_unequal_length_are_refused():
    with pytest.raises(ValueError, match="a value for every joint"):
        stepper.Spline([(0.0, [[1.0, 2.0]], None), (1.0, [[1.0]], None)])
