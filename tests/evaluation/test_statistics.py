import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from alprs.evaluation.statistics import rate, sign_test


def trials(right, wrong):
    return [(None, 1, 1)] * right + [(None, 0, 1)] * wrong


@given(st.integers(0, 80), st.integers(0, 80))
def test_interval_and_p_agree_with_scipy(right, wrong):
    p_value = sign_test([(None, 1, 0)] * right + [(None, 0, 1)] * wrong + [(None, 1, 1)]).p_value
    found = rate(trials(right, wrong))
    if right + wrong == 0:
        assert (found, p_value) == (None, 1)
        return
    expected = binomtest(right, right + wrong)
    assert p_value == pytest.approx(expected.pvalue)
    assert (found.low, found.high) == pytest.approx(
        expected.proportion_ci(method="wilson"), abs=1e-6
    )


@pytest.mark.parametrize("right", [0, 8, 10])
def test_thirty_like_frames_of_a_car_say_no_more_than_one(right):
    frames = rate((car, car < right, 1) for car in range(10) for _ in range(30))
    cars = rate(trials(right, 10 - right))
    assert (frames.count, frames.total) == (30 * right, 300)
    assert (frames.low, frames.high) == pytest.approx((cars.low, cars.high))


@given(
    st.lists(st.tuples(st.none() | st.integers(0, 3), st.integers(0, 7), st.just(7)), min_size=1)
)
def test_an_interval_holds_its_rate_and_is_never_narrower_than_the_plain_one(tallies):
    found = rate(tallies)
    plain = rate(trials(found.count, found.total - found.count))
    assert 0 <= found.low <= found.value <= found.high <= 1
    assert found.high - found.low >= plain.high - plain.low - 1e-9
