from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from alprs.methods.fast.propose.pyramid import build_pyramid
from alprs.methods.fast.straighten.frame import RowFrame, row_corners
from alprs.methods.fast.straighten.strip import StripScale, cut_strip

LEVEL = RowFrame(np.array([[20.0, 0, 100], [0, 30, 50], [0, 0, 1]]), span=6, light=False)


@st.composite
def frames(draw, bent=True):
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    warp = rng.uniform(-1, 1, (3, 3)) * [[5, 5, 20], [3, 5, 10], [0.005, 0.005, 0]]
    bend = draw(st.sampled_from([0, -0.02, 0.01])) * bent
    return RowFrame(LEVEL.to_photo + warp, rng.uniform(2, 9), False, bend)


def points_of(frame):
    return np.random.default_rng(0).uniform((-1, -1), (frame.span + 1, 1), (5, 4, 2))


def test_u_counts_pitches_and_v_character_heights():
    assert_allclose(LEVEL.project([(0, 0), (6, -0.5)]), [(100, 50), (220, 35)])
    assert LEVEL.cell_size() == pytest.approx((20, 30))


def test_a_bend_leaves_the_outer_characters_in_place():
    bent = replace(LEVEL, bend=0.01).project([(0, 0), (3, 0), (6, 0)])
    assert_allclose(bent, [(100, 50), (160, 47.3), (220, 50)])


@given(frames())
def test_unproject_undoes_project(frame):
    points = points_of(frame)
    assert_allclose(frame.unproject(frame.project(points)), points, atol=1e-6)


@given(frames(bent=False), st.integers(0, 999), st.floats(0.7, 1.4), st.sampled_from([0, 0.02]))
def test_a_frame_through_four_points_has_its_corners_there(frame, seed, stretch, bend):
    span = stretch * frame.span
    # A bend is exact only for a row that keeps its shape.
    shifts = np.random.default_rng(seed).uniform(-0.2, 0.2, (1 if bend else 4, 2))
    corners = row_corners(frame.span) + shifts
    new = frame.through(corners.tolist(), span, bend)
    assert new.span == span
    assert_allclose(new.project(row_corners(span)), frame.project(corners), atol=0.01)


@given(frames(), st.floats(-2, 1), st.floats(2, 8), st.floats(-1.5, 1.5))
def test_a_moved_frame_follows_the_same_curve(frame, first, last, down):
    moved = frame.moved(first, last, down)
    points = points_of(moved)
    assert_allclose(
        moved.project(points), frame.project(points + np.array([first, down])), atol=0.01
    )


@given(frames(), st.booleans(), st.booleans())
def test_a_flipped_frame_covers_the_same_row_the_other_way(frame, across, down):
    flipped, points = frame.flipped(across=across, down=down), points_of(frame)
    mirrored = points * (-1 if across else 1, -1 if down else 1) + (frame.span * across, 0)
    assert_allclose(flipped.project(mirrored), frame.project(points), atol=1e-6)
    assert_allclose(
        flipped.flipped(across=across, down=down).project(points), frame.project(points)
    )


@given(frames())
def test_the_cell_size_is_that_of_the_middle_of_the_row(frame):
    frame, step = replace(frame, bend=0), 1e-3
    middle, *ends = frame.project(
        np.array([(0, 0), (step, 0), (0, step)]) + np.array([frame.span / 2, 0])
    )
    assert_allclose(frame.cell_size(), np.hypot(*(ends - middle).T) / step, rtol=1e-3)


@given(frames())
def test_a_strip_shows_the_pixels_to_which_its_frame_projects(frame):
    y, x = np.indices((120, 400))
    pyramid = build_pyramid((x // 4 + y).astype(np.uint8))[:1]
    strip = cut_strip(pyramid, frame, StripScale(16, 24, 32), margin=1)
    down, across = np.indices(strip.pixels.shape) + 0.5
    xy = frame.project(np.dstack([across / 16 - 1, (down - 16) / 24])) - 0.5
    assert_allclose(strip.pixels, xy.clip(0, (399, 119)) @ (0.25, 1), atol=1.5)
