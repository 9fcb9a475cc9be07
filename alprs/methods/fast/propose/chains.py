"""Blobs of one height that stand in a line, as a plate's characters do."""

import numpy as np

from alprs.core.arrays import Floats, Ints
from alprs.core.jit import kernel, subkernel
from alprs.methods.fast.propose.blobs import CONTRAST, FILL, HEIGHT, LIGHT, WIDTH, ZOOM, X, Y

CENTRE_X, CENTRE_Y, LENGTH, SLOPE, SIZE, PITCH, IS_LIGHT, COUNT, MERIT = range(9)
"""The columns of a chain table, in pixels of the photo. LENGTH and PITCH are measured along x,
and SIZE along y."""

_NEIGHBOURS = 4
_LONGEST = 16
_WIDEST_STEP = 3
"""From one blob to the next, in their heights."""
_HEIGHT_RATIOS = 1.45, 1.38
"""At most: between two neighbours, and between a blob and its chain so far."""
_OFF_LINE, _OFF_SIZE = 0.13, 0.18
"""In heights. A blob that is this far off its chain counts half."""
_BAR_FILL, _BAR_WIDTH, _BAR_MERIT = 0.8, 0.2, 0.45
"""Bars of a grille are solid or thin; of the characters only I and 1 are."""
_USUAL_FILL, _USUAL_CONTRAST, _FULL_HEIGHT = 0.45, 0.2, 12
_MOST_BLOBS = 8
"""Chains that are emptier, fainter, smaller or longer than these lose merit."""


def find_chains(blobs: Floats) -> Floats:
    """Chains of two or more blobs, (n, 9)."""
    neighbours = np.full((len(blobs), _NEIGHBOURS), -1, np.int32)
    distances = np.full(neighbours.shape, 1e9, np.float32)
    _link(blobs, neighbours, distances, np.empty(len(blobs), np.uint32))
    members = np.empty((2 * len(blobs), _LONGEST + 1), np.int32)
    # From the left. Ties keep their order without a stable sort, which is several times slower.
    order = (blobs[:, X] + np.arange(len(blobs)) / (2 * len(blobs) + 1)).argsort()
    count = _follow(blobs, order, neighbours, np.full(len(blobs), -1, np.int32), members)
    chains = np.empty((count, 9), np.float32)
    _describe(blobs, members, np.empty((2, _LONGEST), np.float32), chains)
    return chains


@kernel
def _link(blobs: Floats, neighbours: Ints, distances: Floats, near: Ints) -> None:
    """Each blob's nearest look-alikes to its right, nearest first. `near` is scratch."""
    for a in range(len(blobs)):
        height = blobs[a, HEIGHT]
        lowest_top = blobs[a, Y] + 0.7 * height
        count = 0
        for b in range(a + 1, len(blobs)):
            other = blobs[np.uint64(b)]
            if (
                (other[Y] - other[HEIGHT] / 2 > lowest_top)
                | (other[LIGHT] != blobs[a, LIGHT])
                | (other[ZOOM] != blobs[a, ZOOM])
            ):
                break
            # Listed always and kept only if near: a branch here would be slow.
            near[count] = b
            count += abs(other[X] - blobs[a, X]) <= np.float32(_WIDEST_STEP) * height
        for b in near[:count]:
            dx, dy = abs(blobs[b, X] - blobs[a, X]), abs(blobs[b, Y] - blobs[a, Y])
            ratio = max(height, blobs[b, HEIGHT]) / min(height, blobs[b, HEIGHT])
            apart = max(0.16 * height, 0.3 * (blobs[a, WIDTH] + blobs[b, WIDTH]))
            if ratio > _HEIGHT_RATIOS[0] or dx < apart or dy > dx + 0.1 * height:
                continue
            left, right = (a, np.int64(b)) if blobs[a, X] < blobs[b, X] else (np.int64(b), a)
            distance = dx + 0.7 * dy + height * (ratio - 1)
            for rank in range(_NEIGHBOURS):
                if distance < distances[left, rank]:
                    distances[left, rank], distance = distance, float(distances[left, rank])
                    neighbours[left, rank], right = right, int(neighbours[left, rank])


@kernel
def _follow(blobs: Floats, order: Ints, neighbours: Ints, owners: Ints, members: Ints) -> int:
    """From each blob, through its two nearest neighbours, as far right as the line goes."""
    count = 0
    for first in order:
        for start in range(2):
            last = neighbours[first, start]
            if last < 0 or (owners[first] >= 0 and owners[first] == owners[last]):
                continue
            chain = members[count]
            chain[0], chain[1] = first, last
            length, height = 2, (blobs[first, HEIGHT] + blobs[last, HEIGHT]) / 2
            while length < _LONGEST:
                run = blobs[last, X] - blobs[first, X]
                slope = (blobs[last, Y] - blobs[first, Y]) / run
                following = -1
                for other in neighbours[last]:
                    if other < 0:
                        break
                    step = blobs[other, X] - blobs[last, X]
                    off_line = abs(blobs[other, Y] - blobs[last, Y] - slope * step)
                    if (
                        off_line < height * (0.14 + 0.09 * min(step / run, 1.5)) + 0.5
                        and 1 / _HEIGHT_RATIOS[1]
                        < blobs[other, HEIGHT] / height
                        < _HEIGHT_RATIOS[1]
                    ):
                        following = other
                        break
                if following < 0:
                    break
                chain[length] = last = following
                height = 0.6 * height + 0.4 * blobs[last, HEIGHT]
                length += 1
            chain[length] = -1
            if length > 2:
                for blob in chain[:length]:
                    owners[blob] = count
            count += 1
    return count


@kernel
def _describe(blobs: Floats, members: Ints, scratch: Floats, chains: Floats) -> None:
    for index in range(len(chains)):
        chain, out = members[index], chains[index]
        count, mean_x, mean_y = 0, 0.0, 0.0
        while chain[count] >= 0:
            mean_x += blobs[chain[count], X]
            mean_y += blobs[chain[count], Y]
            count += 1
        mean_x, mean_y = mean_x / count, mean_y / count
        spread, covariance, width = 0.0, 0.0, 0.0
        for i in range(count):
            blob = blobs[chain[i]]
            spread += (blob[X] - mean_x) ** 2
            covariance += (blob[X] - mean_x) * (blob[Y] - mean_y)
            width += blob[WIDTH] / count
            scratch[0, i] = blob[HEIGHT]
            scratch[1, i] = blobs[chain[i + 1], X] - blob[X] if i + 1 < count else 0
        slope = covariance / spread
        height, pitch = _median(scratch[0], count), _median(scratch[1], count - 1)
        merit = fill = contrast = 0.0
        for i in range(count):
            blob = blobs[chain[i]]
            off_line = (blob[Y] - mean_y - slope * (blob[X] - mean_x)) / height
            off_size = blob[HEIGHT] / height - 1
            bar = blob[FILL] > _BAR_FILL or blob[WIDTH] < _BAR_WIDTH * height
            misfit = (off_line / _OFF_LINE) ** 2 + (off_size / _OFF_SIZE) ** 2
            merit += (_BAR_MERIT if bar else 1.0) / (1 + misfit)
            fill += blob[FILL] / count
            contrast += blob[CONTRAST] / count
        left, right = blobs[chain[0], X], blobs[chain[count - 1], X]
        middle, zoom = (left + right) / 2, blobs[chain[0], ZOOM]
        out[CENTRE_X], out[CENTRE_Y] = zoom * middle, zoom * (mean_y + slope * (middle - mean_x))
        out[LENGTH], out[SLOPE], out[PITCH] = zoom * (right - left), slope, zoom * pitch
        out[SIZE] = zoom * (height - min(0.45 * abs(slope) * width, 0.25 * height))
        out[IS_LIGHT], out[COUNT] = blobs[chain[0], LIGHT], count
        merit *= min(1.0, 1.8 * width / pitch)
        merit *= (
            min(1.0, fill / _USUAL_FILL) * min(1.3, max(contrast, 0.0) / _USUAL_CONTRAST) ** 0.3
        )
        out[MERIT] = (
            merit * min(1.0, height / _FULL_HEIGHT) ** 0.6 * min(1, _MOST_BLOBS / count) ** 1.5
        )


@subkernel
def _median(values: Floats, count: int) -> float:
    """The lower median of the first `count` values."""
    for i in range(count):
        below, equal = 0, 0
        for j in range(count):
            below += values[j] < values[i]
            equal += values[j] == values[i]
        if below <= (count - 1) // 2 < below + equal:
            return float(values[i])
    return 0.0
