import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

from alprs.segment.otsu import otsu


def equation_7(pixels, threshold):
    dark, light = pixels[pixels <= threshold], pixels[pixels > threshold]
    if not dark.size or not light.size:
        return 0
    shares = dark.size * light.size / pixels.size**2
    return shares * (dark.mean() - light.mean()) ** 2 / pixels.var()


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=8)))
def test_the_threshold_maximises_equation_7(pixels):
    split = otsu(pixels)
    expected = [equation_7(pixels, threshold) for threshold in range(256)]
    assert split.separability == pytest.approx(expected, abs=1e-9)
    assert expected[split.threshold] == pytest.approx(max(expected))


def test_two_levels_are_split_midway():
    split = otsu(np.array([[40, 200, 200]], np.uint8))
    assert (split.threshold, split.dark_mean, split.light_mean) == (119, 40, 200)
