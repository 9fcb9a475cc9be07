"""The vector kernels against the same steps in OpenCV and NumPy."""

import os
import subprocess
import sys
from itertools import pairwise

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from alprs.core.results import Box
from alprs.methods.fast.describe.gradients import Histograms, describe_pictures
from alprs.methods.fast.propose import activity
from alprs.methods.fast.propose.bands import find_bands
from alprs.methods.fast.propose.pyramid import build_pyramid


@st.composite
def pictures(draw, heights, widths):
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    size = draw(widths), draw(heights)
    envelope = cv2.resize(rng.random((6, 4)) ** 3, size)
    return (envelope * rng.integers(256, size=envelope.shape)).astype(np.uint8)


any_size = pictures(st.integers(1, 150), st.integers(1, 300))


def maps_of(pixels):
    inner = slice(activity.BORDER, -activity.BORDER)
    return activity.measure_activity(pixels).maps[:, inner, inner].copy()


@given(any_size)
def test_each_level_is_the_mean_of_four_pixels_of_the_last(pixels):
    levels = build_pyramid(pixels)
    assert min(levels[-1].shape) < 28
    for larger, level in pairwise(levels):
        even = larger[: 2 * level.shape[0], : 2 * level.shape[1]]
        assert_array_equal(level, cv2.resize(even, level.shape[::-1], interpolation=cv2.INTER_AREA))


@given(any_size)
def test_contrast_and_salience_are_blurs_of_the_steps(pixels):
    maps = maps_of(pixels)
    steps, brightness = maps[activity.STEPS], maps[activity.BRIGHTNESS]
    salience = cv2.GaussianBlur(cv2.blur(steps / (brightness + 40), (5, 1)), (3, 3), 0.6)
    assert_allclose(maps[activity.CONTRAST], cv2.blur(steps, (3, 1)), atol=1e-4)
    assert_allclose(maps[activity.SALIENCE], salience, atol=1e-5)


@given(any_size)
def test_bands_are_the_peaks_of_strokes_with_calm_above_and_below(pixels):
    maps = maps_of(pixels)
    strokes = cv2.erode(np.sqrt(maps[0] / (maps[1] + 160)), np.ones((1, 3), np.uint8))
    strokes = cv2.sepFilter2D(strokes, -1, np.ones(3) / 3, np.array([0.15, 0.7, 0.15]))
    padded = np.pad(strokes, ((2, 2), (0, 0)))
    bands = strokes - 0.8 * np.maximum(padded[:-4], padded[4:])
    peaks = (bands >= cv2.dilate(bands, np.ones((3, 5), np.uint8)) - 1e-7) & (bands > 0.012)
    found = find_bands([activity.measure_activity(pixels)], 1000)
    tiles = [(int(y) // activity.TILE, int(x) // activity.TILE) for x, y, _ in found]
    assert sorted(tiles) == [*zip(*peaks.nonzero(), strict=True)]
    assert (np.diff([bands[tile] for tile in tiles]) <= 1e-6).all()


@given(pictures(st.sampled_from([24, 32]), st.integers(24, 130)), st.sampled_from([2, 4]))
def test_cells_are_pooled_gradients(pixels, step):
    levels, cells = describe_pictures(pixels[None], Box(0, 0, *pixels.shape[::-1]), step)
    threshold, ink, paper, _ = levels[0]
    grey = np.clip((pixels - threshold) / max(paper - ink, 1), -1.3, 1.3)
    x, y = (cv2.Sobel(grey, -1, d, 1 - d, borderType=cv2.BORDER_REPLICATE) for d in (1, 0))
    straight = [x - abs(y), -x - abs(y), y - abs(x), -y - abs(x)]
    diagonal = [2**0.5 * np.minimum(*pair) for pair in ((x, y), (-x, -y), (x, -y), (-x, y))]
    channels = np.pad(np.maximum([*straight, *diagonal, grey + 2], 0), ((0, 0), (2, 2), (2, 2)))
    squares = np.lib.stride_tricks.sliding_window_view(channels, (8, 8), (1, 2))[:, ::4, ::step]
    weights = np.array([1, 3, 5, 7, 7, 5, 3, 1]) / 32
    sums = (squares @ weights @ weights).T
    assert_allclose(cells[0] ** 2, sums.reshape(len(sums), -1), atol=1e-4)


@given(pictures(st.just(32), st.integers(24, 60)))
def test_a_window_is_scaled_by_the_contrast_of_its_inner_columns(pixels):
    cells = describe_pictures(pixels[None], Box(0, 0, *pixels.shape[::-1]), 2)[1][0]
    histograms = Histograms(cells, None, 0)
    window = cells[-11::2].reshape(6, 8, 9).astype(float)
    gain = ((window[1:-1, :, :8] ** 2).sum(axis=2).mean() + 0.08) ** -0.5
    window[..., 8] = (window[..., 8] - window[1:-1, :, 8].mean()) * gain * 4
    found = histograms.windows(np.array([len(histograms) - 1]))
    assert_allclose(found[0], gain * window.ravel(), atol=1e-4)


EVERY_KERNEL = """
import cv2, numpy as np
from alprs import Recognizer
from alprs.images import load_image
from alprs.resources import SAMPLE_PHOTO

reader, photo, rng = Recognizer(), load_image(SAMPLE_PHOTO), np.random.default_rng(0)
x, y, w, h = reader.recognize(photo)[0].box
sides = 1, 2, 3, 7, 8, 9, 27, 28, 63, 64, 65, 128, 333
for size in [(a, b) for a in sides for b in sides]:
    checks = np.indices(size).sum(axis=0) % 2 * 255
    for pixels in checks, rng.integers(256, size=size), cv2.resize(photo[y:y + h, x:x + w], size):
        reader.recognize(pixels)
for pixels in photo, np.rot90(photo), photo[y - 4 :, : x + w - 12], photo[::-1, ::-1]:
    print(*(plate.text for plate in reader.recognize(pixels)[:1]))
"""
AS_ON_ARM = """
import os
os.environ["NUMBA_CPU_NAME"] = "generic"
from alprs.core import simd
assert simd.LANES == 8
simd._MULTIPLIES_PAIRS = False
"""


@pytest.mark.parametrize("processor", ["", AS_ON_ARM], ids=["own", "other"])
def test_kernels_stay_within_their_arrays_on_any_processor(tmp_path, processor):
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", processor + EVERY_KERNEL]
    done = subprocess.run(command, env=os.environ | checked, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("ABC1234") >= 3
