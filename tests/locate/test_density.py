import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from alprs.locate.density import Votes, Window, densest_clusters, square_wave_density
from alprs.methods.paper import locate

WINDOW = Window(0.25, 0.5, 1.5)
VOTE = st.tuples(st.integers(0, 20), st.integers(0, 20), st.integers(8, 30), st.integers(0, 2))


def votes(rows):
    """From rows of x, y, height and template."""
    table = np.array(rows, np.int64).reshape(-1, 4)
    return Votes(table[:, :2].astype(np.float32), table[:, 2].astype(np.float32), table[:, 3])


@given(st.lists(VOTE, max_size=30), st.booleans())
def test_the_density_is_the_count_in_each_window(rows, per_template):
    expected = [
        sum(
            abs(x - u) <= h / 4
            and abs(y - v) <= h / 2
            and max(h, k) <= 1.5 * min(h, k)
            and (t == s or not per_template)
            for u, v, k, s in rows
        )
        for x, y, h, t in rows
    ]
    assert list(square_wave_density(votes(rows), WINDOW, per_template=per_template)) == expected
    peaks = densest_clusters(votes(rows), WINDOW, per_template=per_template)
    assert [len(peak.members) for peak in peaks] == sorted(expected)[-1:]


def test_three_inliers_of_one_template_beat_a_larger_mixed_crowd():
    place = locate(votes([(50, 50, 20, 9)] * 3 + [(200, 80, 20, t) for t in range(8)]))
    assert (place.centre_xy, place.template) == ((50, 50), 9)


def test_with_two_inliers_at_most_all_templates_are_pooled():
    place = locate(votes([(50, 50, 20, 9)] * 2 + [(200, 80, 20, t) for t in range(4)]))
    assert (place.centre_xy, place.template) == ((200, 80), None)


def test_the_taller_digit_wins_a_tie():
    assert locate(votes([(50, 50, 8, 0)] * 3 + [(200, 80, 25, 1)] * 3)).height == 25


def test_no_votes_give_no_place():
    assert locate(votes([])) is None
