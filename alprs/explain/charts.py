"""The few charts that the steps need."""

from collections.abc import Mapping

import numpy as np

from alprs.core.arrays import Flags, Floats, Ints
from alprs.explain.figures import Colour, Figure, Label, Mark, lines, solid
from alprs.segment.otsu import Otsu

_WIDTH, _HEIGHT = 512, 220
_VIEW = -28, -30, _WIDTH + 56, _HEIGHT + 62
_AXIS = lines([[(0, _HEIGHT), (_WIDTH, _HEIGHT)]], "plain", thin=True)


def otsu_chart(split: Otsu) -> Figure:
    step = _WIDTH / 256
    dark = np.arange(256) <= split.threshold
    curve = np.column_stack([np.arange(256) * step, _HEIGHT * (1 - split.separability)])
    x = (split.threshold + 1) * step
    marks = [
        _bars(split.histogram, dark, "plain", "dark pixels"),
        _bars(split.histogram, ~dark, "mark", "light pixels"),
        lines([curve], "note", "how well each threshold separates them"),
        lines([[(x, 0), (x, _HEIGHT)]], "bad", "the threshold"),
        _AXIS,
    ]
    labels = [*_ticks(["0", "64", "128", "192", "255"]), Label((x, -8), str(split.threshold))]
    return Figure("Pixels at each grey level.", _VIEW, (), marks, labels)


def rotation_chart(degrees: Floats, tolerance: float) -> Figure:
    counts, kept = (
        np.histogram(turns, bins=72, range=(-180, 180))[0]
        for turns in (degrees, degrees[np.abs(degrees) <= tolerance])
    )
    # A bin may hold both kinds, so the kept are drawn over the foot of the whole.
    marks = [
        _bars(counts, counts > kept, "bad", "dropped"),
        _bars(kept, kept > 0, "good", "kept", top=int(counts.max())),
        _AXIS,
    ]
    labels = _ticks(["−180°", "−90°", "0°", "90°", "180°"])
    return Figure("Matches by the turn from template to photo.", _VIEW, (), marks, labels)


def time_chart(seconds: Mapping[str, float]) -> Figure:
    row, left, longest = 36, 130, 310
    lengths = [longest * value / (max(seconds.values()) or 1) + 1 for value in seconds.values()]
    bars = solid([(left, row * i + 6, length, 28) for i, length in enumerate(lengths)], "note")
    labels = []
    for i, ((stage, value), length) in enumerate(zip(seconds.items(), lengths, strict=True)):
        labels.append(Label((left - 12, row * i + 27), stage, "end"))
        labels.append(Label((left + length + 12, row * i + 27), milliseconds(value), "start"))
    return Figure("", (0, 0, 560, row * len(seconds)), (), [bars], labels)


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.1f} ms"


def _bars(counts: Ints, shown: Flags, colour: Colour, legend: str, top: int = 0) -> Mark:
    step, heights = _WIDTH / len(counts), counts * _HEIGHT / max(counts.max(), top, 1)
    bars = [(i * step, _HEIGHT - heights[i], step, heights[i]) for i in np.flatnonzero(shown)]
    return solid(bars, colour, legend)


def _ticks(texts: list[str]) -> list[Label]:
    step = _WIDTH / (len(texts) - 1)
    return [Label((i * step, _HEIGHT + 24), text) for i, text in enumerate(texts)]
