"""One vehicle at one camera, as it is logged and delivered."""

import uuid
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from alprs.core.results import Box, Candidate, Character, Plate
from alprs.outputs.records import plate_record
from alprs.watch.known import Match

if TYPE_CHECKING:
    from alprs.video.events import Event

PICTURES = "pictures"
"""The folder of pictures, within the data folder."""


class Pictures(NamedTuple):
    """As JPEG files; empty where there is none."""

    frame: bytes = b""
    plate: bytes = b""


@dataclass(frozen=True)
class Visit:
    record: dict[str, Any]
    """The JSON object that the docs describe."""
    frame_size: tuple[int, int]
    number: int = field(default=0, compare=False)
    """Its place in the log, which rises whatever the clock does; 0 until it is stored."""

    @classmethod
    def of(
        cls, event: Event, camera: str, source: str, match: Match, replaces: str | None
    ) -> Visit:
        id_ = str(uuid.uuid4())
        stem = f"{PICTURES}/{datetime.fromtimestamp(event.start, UTC):%Y-%m-%d}/{id_}"
        record = {
            "id": id_,
            "camera": camera,
            "source": source,
            "plates": [plate_record(event.plate)],
            **event.time_fields(),
            "known": match.known,
            "possibly": match.possibly,
            "picture": f"{stem}.jpg",
            "plate_picture": f"{stem}-plate.jpg",
            "replaces": replaces,
        }
        return cls(record, event.frame_size)

    @property
    def id(self) -> str:
        return str(self.record["id"])

    @property
    def camera(self) -> str:
        return str(self.record["camera"])

    @property
    def start(self) -> datetime:
        return datetime.fromisoformat(self.record["start_time"])

    @property
    def end(self) -> datetime:
        return datetime.fromisoformat(self.record["end_time"])

    @property
    def opens_gate(self) -> bool:
        return self.record["known"] is not None

    @property
    def picture_names(self) -> list[str]:
        """The frame's and the plate's, from the data folder; none if they were not stored."""
        return [name for key in ("picture", "plate_picture") if (name := self.record[key])]

    @property
    def plate(self) -> Plate:
        [plate] = self.record["plates"]
        return Plate(
            plate["text"],
            plate["confidence"],
            plate["layout"],
            Box(**plate["box"]),
            tuple((x, y) for x, y in plate["corners"]),
            tuple(
                Character(c["text"], c["confidence"], Box(**c["box"])) for c in plate["characters"]
            ),
            tuple(Candidate(c["text"], c["confidence"]) for c in plate["candidates"]),
            plate.get("country"),
        )

    def without_pictures(self) -> Visit:
        return replace(self, record=self.record | {"picture": None, "plate_picture": None})
