import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from alprs.classify.rules import count_violations, learn_rules, violated_cells
from alprs.classify.transitions import Grid, transition_codes
from alprs.layouts import ALPHABET

GRID = Grid(2, 3)
INKS = arrays(np.uint8, GRID, elements=st.sampled_from([0, 255]))


def ink(bits):
    return np.array([255 * int(bit) for bit in bits], np.uint8).reshape(GRID)


def read(rules, bits):
    return ALPHABET[rules.costs(rules.encode([ink(bits)])).argmin()]


def transitions(pixels, length):
    path = [int(value > 0) for value in pixels.ravel()] * 2
    return [tuple(path[start : start + length]) for start in range(pixels.size)]


@pytest.mark.parametrize(
    ("length", "expected"),
    [(2, "11 10 01 10 00 01"), (3, "110 101 010 100 001 011")],
)
def test_transitions_follow_the_path_of_figure_7(length, expected):
    codes = transition_codes(np.array([[[1, 1, 0], [1, 0, 0]]], np.uint8), length)
    assert " ".join(f"{code:0{length}b}" for code in codes[0]) == expected


@pytest.mark.parametrize(("grid", "count"), [(Grid(65, 60), 3900), (Grid(50, 30), 1500)])
def test_the_papers_grids_give_its_numbers_of_transitions(grid, count):
    rules = learn_rules([ink("110100")], "A", grid)
    assert rules.forbidden.shape == (36, count)
    assert rules.restrictions[ALPHABET.index("A")] == 3 * count


def test_r1_takes_the_class_that_is_not_violated():
    rules = learn_rules([ink("111000"), ink("000111")], "AC", GRID)
    assert (read(rules, "111000"), read(rules, "000111")) == ("A", "C")


@pytest.mark.parametrize("labels", ["AAC", "CCA"])
def test_r2_takes_the_stricter_of_two_such_classes(labels):
    rules = learn_rules([ink("111000"), ink("101010"), ink("111000")], labels, GRID)
    assert read(rules, "111000") == labels[2]


def test_r3_takes_the_least_violated_class_though_it_is_the_more_lenient():
    rules = learn_rules([ink("111000"), ink("111001"), ink("000111")], "AAC", GRID)
    assert read(rules, "101000") == "A"


@given(st.lists(INKS, min_size=1, max_size=4), INKS, st.sampled_from([2, 3]))
def test_a_violation_is_a_transition_that_no_example_showed_there(examples, unknown, length):
    rules = learn_rules(examples, "7" * len(examples), GRID, length)
    seen = zip(*(transitions(example, length) for example in examples), strict=True)
    expected = [t not in shown for t, shown in zip(transitions(unknown, length), seen, strict=True)]
    assert list(violated_cells(unknown, rules, "7").ravel()) == expected
    assert count_violations(rules.encode([unknown]), rules.forbidden)[0, 7] == sum(expected)
