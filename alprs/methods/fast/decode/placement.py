"""Choosing where along a strip the characters stand, all at once, by dynamic programming.

The paper cuts characters apart first and classifies them after. Here the classifier's evidence
decides the cuts, so that a screw or a blur that joins two characters does no harm.
"""

from typing import NamedTuple

import numpy as np

from alprs.core.arrays import Floats, Ints
from alprs.core.jit import kernel
from alprs.core.simd import LANES, filled, highest_of, load, store
from alprs.methods.fast.decode.spacing import STEPS

_IMPOSSIBLE = np.float32(-1e6)


class Placements(NamedTuple):
    """The best way to place one character, two characters, and so on."""

    totals: Floats
    """(counts,) their evidence and the log-likelihood of their spacing."""
    paths: Floats
    """[n, STEPS + x] is the best total of n + 1 characters whose last stands in window x."""
    narrow: Ints
    spacings: Floats

    def of(self, count: int) -> Ints:
        """The windows of so many characters."""
        places = np.zeros(count, np.int64)
        _trace_back(self.paths, self.narrow, self.spacings, places)
        return places

    def best(self) -> Ints:
        return self.of(int(self.totals.argmax()) + 1)


def place_characters(evidence: Floats, narrow: Ints, spacings: Floats) -> Placements:
    """`evidence` is what a character gains by standing in each window.

    `narrow` is 1 for the windows that show a 1 or an I. `spacings` holds, for each character of
    the longest row, the log-likelihoods of the step before it, as `spacing.py` gives them.
    """
    totals = np.empty(len(spacings), np.float32)
    paths = np.empty((len(spacings) + 4, STEPS + len(evidence) + LANES), np.float32)
    _best_paths(evidence, narrow, spacings, paths, totals)
    return Placements(totals, paths, narrow, spacings)


@kernel
def _best_paths(
    evidence: Floats, narrow: Ints, spacings: Floats, paths: Floats, totals: Floats
) -> None:
    """The last four lines of `paths` are scratch: what a wide and a narrow character gain in each
    window, and the paths so far that end in a wide and in a narrow one.
    """
    count, stride = len(totals), paths.shape[1]
    wide_gains, narrow_gains = count * stride, (count + 1) * stride
    wide_ends, narrow_ends = (count + 2) * stride, (count + 3) * stride
    for x in range(4 * stride):
        store(paths, wide_gains + x, filled(_IMPOSSIBLE, 1))
    for x in range(len(evidence)):
        paths[count + narrow[x], STEPS + x] = evidence[x]
    for slot in range(count):
        best = filled(_IMPOSSIBLE, LANES)
        # From the right, so that the ends that are replaced are no longer needed.
        for x in range(STEPS + (len(evidence) - 1) // LANES * LANES, STEPS - 1, -LANES):
            wide = thin = filled(_IMPOSSIBLE if slot else np.float32(0), LANES)
            for step in range(1, STEPS if slot else 0):
                after_wide = load(paths, wide_ends + x - step, LANES)
                after_thin = load(paths, narrow_ends + x - step, LANES)
                none, one = spacings[slot, 0, step], spacings[slot, 1, step]
                wide = max(wide, max(after_wide + none, after_thin + one))
                thin = max(thin, max(after_wide + one, after_thin + spacings[slot, 2, step]))
            wide += load(paths, wide_gains + x, LANES)
            thin += load(paths, narrow_gains + x, LANES)
            store(paths, wide_ends + x, wide)
            store(paths, narrow_ends + x, thin)
            store(paths, slot * stride + x, max(wide, thin))
            best = max(best, max(wide, thin))
        totals[slot] = highest_of(best)


@kernel
def _trace_back(paths: Floats, narrow: Ints, spacings: Floats, places: Ints) -> None:
    last, most = len(places) - 1, _IMPOSSIBLE
    for x in range(len(narrow)):
        if paths[last, STEPS + x] > most:
            most, places[last] = paths[last, STEPS + x], x
    for slot in range(last, 0, -1):
        x, most = places[slot], _IMPOSSIBLE
        for step in range(1, min(STEPS, x + 1)):
            gain = spacings[slot, narrow[x] + narrow[x - step], step]
            if paths[slot - 1, STEPS + x - step] + gain > most:
                most, places[slot - 1] = paths[slot - 1, STEPS + x - step] + gain, x - step
