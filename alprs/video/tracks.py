"""One vehicle's visit: where its plate is, what it looks like, and how it was read."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from alprs.core.results import Box, Plate
from alprs.video.appearance import Appearance
from alprs.video.areas import SAME_PLACE_OVERLAP, overlap
from alprs.video.changes import Thumbnail
from alprs.video.clocks import Line
from alprs.video.frames import VideoFrame
from alprs.video.presence import LastPlace, Place
from alprs.video.settings import TrackingSettings
from alprs.video.stacking import Stack
from alprs.voting import Ballot

_SPEED_SECONDS = 0.4
_STANDING_WIDTHS_A_SECOND = 0.7
_OFF_PATH_WIDTHS = 0.75
_FIRST_STEP_WIDTHS = 2.0
"""How far from its path a plate may be found; and from its place, while its speed is unknown."""
_MOVED_WIDTHS = 0.5
_APPROACH_GROWTH = 1.15


class Track:
    def __init__(self, number: int, time: float, plate: Plate, earlier: Sequence[Thumbnail]):
        self.number = number
        self.plate = plate
        """The vote so far."""
        self.start = self.end = time
        """The first and the last reading."""
        self.sure_since: float | None = None
        self.cut = True
        """Whether the frame's edge touched the plate in all its readings."""
        self.reported: Plate | None = None
        self.settled = False
        """Whether nothing more will be reported of it."""
        self.ballot = Ballot()
        self.best_frames: dict[Plate, VideoFrame] = {}
        self.stack: Stack | None = None

        self.box, self.seen = plate.box, time
        """Where and when it was last seen, by a reading or by its picture."""
        self.likeness_since: float | None = None
        """Since when only something like it has been found, and never the plate itself."""
        self.appearance: Appearance | None = None
        self.moved = False
        self.closer_since, self._closest_width = time, plate.box.w
        self.first_box = plate.box
        self._path: deque[tuple[float, float, float]] = deque(maxlen=16)

        self.place: Place | None = None
        """What its place shows; None while the plate is in view."""
        self.place_since = time
        self.places_meanwhile: set[Place] = set()
        self._earlier, self._thumbnail = earlier, earlier[-1]
        self._last_place: LastPlace | None = None

        self.may_be: set[int] = set()
        """The tracks on whose path it began with no sign of another vehicle."""
        self.replaces: set[int] = set()
        self.line = Line(plate.box)

    @property
    def is_clock(self) -> bool:
        return self.line.is_clock and not self.moved

    @property
    def speed(self) -> float:
        """In plate widths a second, when it was last seen."""
        return math.hypot(*self.velocity) / max(self.box.w, 1)

    @property
    def velocity(self) -> tuple[float, float]:
        """In pixels a second, when it was last seen."""
        if len(self._path) < 2:
            return 0, 0
        end, x, y = self._path[-1]
        recent = (point for point in self._path if end - _SPEED_SECONDS <= point[0] < end)
        start, x0, y0 = next(recent, self._path[-2])
        return (x - x0) / (end - start), (y - y0) / (end - start)

    @property
    def standing(self) -> bool:
        return self.speed < _STANDING_WIDTHS_A_SECOND

    def expected(self, time: float) -> Box:
        if self.standing:
            return self.box
        vx, vy = self.velocity
        return self.box.moved(round(vx * (time - self.seen)), round(vy * (time - self.seen)))

    def is_on_path(self, box: Box, time: float) -> bool:
        """Whether the box lies between its last place and where it would be by now."""
        start = np.array(self.box.centre)
        way, offset = self.expected(time).centre - start, box.centre - start
        along = np.clip(offset @ way / max(way @ way, 1), 0, 1)
        widths = _OFF_PATH_WIDTHS if len(self._path) > 1 else _FIRST_STEP_WIDTHS
        return math.hypot(*(offset - along * way)) <= widths * max(self.box.w, box.w)

    def may_return(self, box: Box, time: float, settings: TrackingSettings) -> bool:
        """Whether its own text, at that place and time, is still this visit."""
        in_place = overlap(self.box, box) > SAME_PLACE_OVERLAP
        return time - self.seen <= (
            settings.hidden_seconds if in_place else settings.memory_seconds
        )

    def see(self, box: Box, thumbnail: Thumbnail) -> None:
        time = thumbnail.time
        if self._path and self._path[-1][0] >= time:
            self._path.pop()
        self._path.append((time, *box.centre))
        self.box, self.seen, self._thumbnail = box, time, thumbnail
        self.place = self._last_place = None
        self.places_meanwhile.clear()
        if math.dist(box.centre, self.first_box.centre) > _MOVED_WIDTHS * box.w:
            self.moved = True
        if box.w > self._closest_width * _APPROACH_GROWTH:
            self.closer_since, self._closest_width = time, box.w

    def miss(self, thumbnail: Thumbnail, tolerance: float) -> None:
        if self._last_place is None:
            self._last_place = LastPlace(self.box, self._thumbnail, self._earlier, tolerance)
        place = self._last_place.judge(thumbnail)
        if place != self.place:
            self.place, self.place_since = place, thumbnail.time
            self.places_meanwhile.add(place)

    def count(self, plate: Plate, frame: VideoFrame, *, cut: bool) -> None:
        """Let a reading vote. One at the frame's edge may lack characters, so others decide."""
        if self.settled or cut > self.cut:
            return
        if cut < self.cut:
            self.ballot, self.cut, self.sure_since, self.stack = Ballot(), False, None, None
        self.ballot.add(plate)
        self._recount({plate: frame})

    def absorb(self, other: Track) -> None:
        """The other turned out to be this vehicle."""
        self.start, self.end = min(self.start, other.start), max(self.end, other.end)
        if other.seen > self.seen:
            self.see(other.box, other._thumbnail)
            self.appearance, self.place = other.appearance, other.place
        if not self.settled and other.cut <= self.cut:
            self.ballot.merge(other.ballot)
            self._recount(other.best_frames)

    def _recount(self, frames: dict[Plate, VideoFrame]) -> None:
        self.plate = self.ballot.result()
        frames = frames | self.best_frames
        self.best_frames = {p: frames[p] for p in self.ballot.best_readings if p in frames}
