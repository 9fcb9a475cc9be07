"""Giving each frame's readings to the vehicles that they belong to.

A reading continues a track if it has the track's text, or lies on its path and either looks the
same or could be a misreading. A plate that was not read is followed by its picture. Once that is
lost too, the picture of its place tells whether the vehicle is hidden or gone.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence

from alprs.core.results import Box, Plate
from alprs.video.appearance import Appearance, Resemblance
from alprs.video.areas import SAME_PLACE_OVERLAP, grown, overlap, surroundings
from alprs.video.changes import ChangeDetector, Thumbnail
from alprs.video.clocks import ClockFinder
from alprs.video.frames import VideoFrame, part
from alprs.video.presence import Place
from alprs.video.searching import PatchReader
from alprs.video.settings import TrackingSettings
from alprs.video.stacking import Stack
from alprs.video.tracks import Track

_HISTORY = 20
_HISTORY_SECONDS = 1.5
"""So many thumbnails, this far apart, show what a place looked like before a vehicle came."""
_MAX_STACKS = 3
_FAINT = 0.3
"""Below this, a reading may be garbled in twice as many characters as a misreading."""
_CONFIRMING_SECONDS = 2.0
"""A sure plate that a higher minimum holds back is searched unchanged for this long."""
_EDGE_PIXELS = 2


class Tracker:
    def __init__(
        self,
        settings: TrackingSettings,
        changes: ChangeDetector,
        reader: PatchReader,
        numbers: Iterator[int],
    ) -> None:
        self.tracks: list[Track] = []
        self._settings, self._changes, self._reader = settings, changes, reader
        self._numbers, self._clocks = numbers, ClockFinder()
        self._history: deque[Thumbnail] = deque(maxlen=_HISTORY)
        self._previous: Thumbnail | None = None

    @property
    def in_view(self) -> list[Track]:
        return [track for track in self.tracks if track.place is None]

    @property
    def undecided(self) -> list[Track]:
        """The tracks in view that more frames could make surer, the most promising first."""
        tracks = [track for track in self.in_view if _is_undecided(track)]
        return sorted(tracks, key=lambda track: -track.plate.confidence)[:_MAX_STACKS]

    def update(self, frame: VideoFrame, searched: Sequence[Box], plates: Sequence[Plate]) -> None:
        """`plates` are all that were read in the `searched` areas of the frame."""
        thumbnail = self._changes.thumbnail
        looked_at = {
            track: self._find(track, frame)
            for track in self.tracks
            if any(overlap(track.box, area) for area in searched)
        }
        pairs = self._pair(frame, plates, looked_at)
        for track in self.tracks:
            if track in pairs.values():
                continue
            if track in looked_at:
                self._follow(track, looked_at[track], plates)
            elif track.place and any(overlap(surroundings(track.box), area) for area in searched):
                track.miss(thumbnail, self._changes.tolerance)
            elif not (track.place or part(self._changes.changed, thumbnail.place(track.box)).any()):
                self._follow(track, Resemblance(track.box, same=track.likeness_since is None), ())
        for index, plate in enumerate(plates):
            track = pairs.get(index) or self._begin(frame, plate, list(pairs.values()))
            self._link_misreadings(track, plate, frame.time, list(pairs.values()))
            self._continue(track, frame, plate, looked_at.get(track))
        for track in self.undecided:
            if track.seen == frame.time and track.plate.confidence < self._settings.sure:
                self._stack(track, frame)
        if self._previous:
            self._clocks.observe(self._previous, thumbnail)
        if not self._history or frame.time - self._history[-1].time >= _HISTORY_SECONDS:
            self._history.append(thumbnail)
        self._previous = thumbnail

    def _find(self, track: Track, frame: VideoFrame) -> Resemblance | None:
        if track.appearance is None:
            return None
        if not track.standing and frame.time - track.seen > self._settings.lost_seconds:
            return None
        return track.appearance.find(frame, track.expected(frame.time))

    def _follow(self, track: Track, match: Resemblance | None, plates: Sequence[Plate]) -> None:
        """Without a reading. A mere likeness will do for a moment, if no other text lies there."""
        thumbnail = self._changes.thumbnail
        if match and not any(overlap(match.box, p.box) > SAME_PLACE_OVERLAP for p in plates):
            since = thumbnail.time if track.likeness_since is None else track.likeness_since
            briefly = track.place is None and thumbnail.time - since <= self._settings.lost_seconds
            if match.same or briefly:
                track.likeness_since = None if match.same else since
                track.see(match.box, thumbnail)
                return
        track.miss(thumbnail, self._changes.tolerance)

    def _pair(
        self, frame: VideoFrame, plates: Sequence[Plate], matches: dict[Track, Resemblance | None]
    ) -> dict[int, Track]:
        """Each reading's track, one to one: the closest texts first, then the nearest places."""
        options = [
            (distance, math.dist(track.expected(frame.time).centre, plate.box.centre), index, track)
            for index, plate in enumerate(plates)
            for track in self.tracks
            for distance in [text_distance(plate.text, track.plate.text)]
            if self._continues(track, plate, distance, frame.time, matches.get(track))
        ]
        pairs: dict[int, Track] = {}
        for _, _, index, track in sorted(options, key=lambda option: option[:3]):
            if index not in pairs and track not in pairs.values():
                pairs[index] = track
        return pairs

    def _continues(
        self, track: Track, plate: Plate, distance: int, time: float, match: Resemblance | None
    ) -> bool:
        settings, unseen = self._settings, time - track.seen
        if distance == 0:
            return track.may_return(plate.box, time, settings)
        both_sure = min(plate.confidence, track.plate.confidence) >= settings.sure
        if match and match.same and overlap(match.box, plate.box) > SAME_PLACE_OVERLAP:
            if not _may_have_left(track):
                return True
            return not both_sure and Place.EMPTY not in track.places_meanwhile
        if both_sure or _may_have_left(track) or not track.is_on_path(plate.box, time):
            return False
        faint = min(plate.confidence, track.plate.confidence) < _FAINT
        followed = track.place is None or unseen <= settings.lost_seconds
        return followed and distance <= settings.misread_characters * (1 + faint)

    def _begin(self, frame: VideoFrame, plate: Plate, read: Sequence[Track]) -> Track:
        earlier = [*self._history, *filter(None, [self._previous]), self._changes.thumbnail]
        track = Track(next(self._numbers), frame.time, plate, earlier)
        for other in self.tracks:
            if other not in read and other.is_on_path(plate.box, frame.time):
                (track.replaces if _may_have_left(other) else track.may_be).add(other.number)
            elif other.place and overlap(surroundings(other.box), plate.box):
                track.replaces.add(other.number)
        track.line = self._clocks.line_at(plate.box, frame.box)
        self.tracks.append(track)
        return track

    def _link_misreadings(
        self, track: Track, plate: Plate, time: float, read: Sequence[Track]
    ) -> None:
        """A plate in doubt that turns up on a later track's path may have been that track too."""
        if track.reported or track.plate.confidence >= self._settings.sure:
            return
        for other in self.tracks:
            later = other.number > track.number and other not in read
            if later and other.is_on_path(plate.box, time):
                other.may_be.add(track.number)

    def _continue(
        self, track: Track, frame: VideoFrame, plate: Plate, match: Resemblance | None
    ) -> None:
        box = plate.box.intersection(frame.box)
        # A poor reading of the next vehicle must not lend its picture to this one.
        trusted = plate.text == track.plate.text or track.plate.confidence < self._settings.sure
        if box.area and (trusted or (match and match.same)):
            track.appearance = Appearance.of(frame, box)
        track.see(plate.box, self._changes.thumbnail)
        self._count(track, plate, frame)

    def _count(self, track: Track, plate: Plate, frame: VideoFrame) -> None:
        track.end, track.likeness_since = frame.time, None
        reach = grown(plate.box, _EDGE_PIXELS, 0)
        track.count(plate, frame, cut=reach.intersection(self._changes.area).w < reach.w)
        if track.plate.confidence >= self._settings.sure and track.sure_since is None:
            track.sure_since = frame.time
        if track.stack and track.stack.is_outgrown(plate.box):
            track.stack = None

    def _stack(self, track: Track, frame: VideoFrame) -> None:
        if not track.box.intersection(frame.box).area:
            return
        track.stack = track.stack or Stack(track.box, frame.pixel_aspect)
        if plate := track.stack.add(frame, track.box, self._reader):
            self._count(track, plate, frame)


def _is_undecided(track: Track) -> bool:
    if track.settled or track.is_clock:
        return False
    if track.sure_since is not None:
        return track.seen - track.sure_since < _CONFIRMING_SECONDS
    return not (track.stack and track.stack.is_full)


def _may_have_left(track: Track) -> bool:
    """Whether its place was seen without it. That says nothing of a vehicle on its way."""
    return track.standing and bool(track.places_meanwhile - {Place.HIDDEN})


def text_distance(first: str, second: str) -> int:
    """How many characters differ, with the texts aligned at whichever end agrees better."""
    if first == second:
        return 0
    from_left = sum(map(str.__eq__, first, second, strict=False))
    from_right = sum(map(str.__eq__, first[::-1], second[::-1], strict=False))
    return max(len(first), len(second)) - max(from_left, from_right)
