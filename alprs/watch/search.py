"""What to look for in the log, from the words that a person types."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from alprs.core.errors import AlprsError
from alprs.core.platetext import bare_text

_AGE = re.compile(r"([0-9]{1,6}(?:\.[0-9]+)?) ?(s|m|min|h|d|w)")
_UNIT_SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_PATTERN = re.compile(r"[A-Z0-9*?]{1,32}")


@dataclass(frozen=True)
class Search:
    pattern: str | None = None
    """A whole plate, in which `*` stands for any characters and `?` for one."""
    camera: str | None = None
    since: float | None = None
    until: float | None = None
    """Seconds since the Unix epoch; `since` is included and `until` is not."""


def parse_search(
    pattern: str | None = None,
    camera: str | None = None,
    since: str | None = None,
    until: str | None = None,
) -> Search:
    """An empty value leaves its part open."""
    if pattern and not _PATTERN.fullmatch(bare_text(pattern)):
        raise AlprsError(f"a pattern holds letters, digits, * and ?, unlike {pattern[:40]!r}")
    search = Search(
        bare_text(pattern) if pattern else None,
        camera or None,
        parse_time(since) if since else None,
        parse_time(until, end_of_day=True) if until else None,
    )
    if search.since is not None and search.until is not None and search.since > search.until:
        raise AlprsError(f"nothing can be since {since} and until {until}, which is earlier")
    return search


def parse_time(written: str, *, end_of_day: bool = False) -> float:
    """A date, a time of today, both, or an age. Local time, unless it names its offset."""
    text = written.strip().upper()
    now = datetime.now()
    try:
        if age := _AGE.fullmatch(text.lower()):
            # In seconds, since a day on which the clocks change is not 24 hours long.
            return now.timestamp() - float(age[1]) * _UNIT_SECONDS[age[2]]
        if re.match("[0-9]{1,2}:", text):
            padded = re.sub("^([0-9]):", r"0\1:", text)
            return datetime.combine(now, time.fromisoformat(padded)).timestamp()
        if len(text) <= len("2025-12-31"):
            day = date.fromisoformat(text) + timedelta(days=end_of_day)
            return datetime.combine(day, time()).timestamp()
        return datetime.fromisoformat(text).timestamp()
    except ValueError, OverflowError, OSError:
        raise AlprsError(
            f"{written[:40]!r} is no time; write 2025-12-31, '2025-12-31 14:30', 14:30,"
            " or an age such as 30m, 12h or 7d"
        ) from None
