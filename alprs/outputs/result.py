"""The one value that every output is written from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from alprs.core.results import Plate

if TYPE_CHECKING:
    from alprs.video.events import Event


@dataclass(frozen=True, slots=True)
class InputResult:
    """What came of one photo, or one event of a video."""

    plates: tuple[Plate, ...] = ()
    size_wh: tuple[int, int] = (0, 0)
    seconds: float = 0
    stage_seconds: Mapping[str, float] = field(default_factory=dict)
    picture: bytes | None = field(default=None, repr=False)
    """The PNG for `-o`."""
    event: Event | None = None
    error: str | None = None
    """The cause, without the input's name."""
