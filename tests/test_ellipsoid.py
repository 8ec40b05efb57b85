import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rirl.agents.irl import Ellipsoid, Prior


def test_central_cut_of_the_unit_disc_matches_the_textbook():
    half = Ellipsoid(np.zeros(2), np.eye(2)).cut(np.array([5.0, 0.0]))
    assert half.centre == pytest.approx([1 / 3, 0])
    assert half.shape == pytest.approx(np.diag([4 / 9, 4 / 3]))


@pytest.mark.parametrize(("offset", "low"), [(0, 0), (0.5, 0.5), (-0.5, -0.5), (-3, -1)])
def test_in_one_dimension_a_cut_is_the_rest_of_the_interval(offset, low):
    rest = Prior.box([-1], [1]).ellipsoid.cut(np.ones(1), offset)
    assert rest.centre - rest.half_widths == pytest.approx([low])
    assert rest.centre + rest.half_widths == pytest.approx([1])


def smallest_around(points):
    """Khachiyan's iteration, which knows nothing of cuts."""
    lifted = np.column_stack([points, np.ones(len(points))])
    weights, size = np.full(len(points), 1 / len(points)), lifted.shape[1]
    for _ in range(3000):
        reach = np.einsum("ij,ij->i", lifted @ np.linalg.inv(lifted.T * weights @ lifted), lifted)
        weights *= reach / size
    centre = weights @ points
    return centre, (size - 1) * ((points - centre).T * weights @ (points - centre))


@pytest.mark.parametrize("depth", [-0.3, 0.0, 0.6])
def test_a_cut_is_the_smallest_ellipse_around_what_is_left(depth):
    whole = Ellipsoid(np.array([1.0, -2.0]), np.array([[2.0, 0.5], [0.0, 1.0]]))
    normal, edge = np.array([1.0, 1.0]), whole.outline(0, 1, points=2000)
    offset = depth * ((edge - whole.centre) @ normal).max()
    centre, shape = smallest_around(edge[(edge - whole.centre) @ normal >= offset])
    assert whole.cut(normal, offset).centre == pytest.approx(centre, abs=0.01)
    assert whole.cut(normal, offset).shape == pytest.approx(shape, abs=0.03)


@given(st.integers(1, 12), st.integers(0, 10**6))
def test_central_cuts_keep_the_half_and_shrink_as_lemma_1_says(dim, seed):
    rng = np.random.default_rng(seed)
    whole = Ellipsoid(rng.normal(size=dim), rng.normal(size=(dim, dim)) + 3 * np.eye(dim))
    normal, units = rng.normal(size=dim), rng.normal(size=(50, dim))
    points = whole.centre + units / np.linalg.norm(units, axis=1, keepdims=True) @ whole.factor.T
    half = whole.cut(normal)
    assert all(half.contains(p) for p in points if (p - whole.centre) @ normal >= 0)
    assert half.log_volume - whole.log_volume <= -1 / (2 * (dim + 1))


def test_thousands_of_cuts_keep_the_target_inside():
    rng = np.random.default_rng(0)
    belief, target = Prior.box([-1] * 20, [1] * 20).ellipsoid, rng.uniform(-1, 1, 20)
    for normal in rng.normal(size=(5000, 20)):
        belief = belief.cut(normal * np.sign(normal @ (target - belief.centre)))
    assert belief.contains(target)
    assert np.linalg.eigvalsh(belief.shape).min() > 0
