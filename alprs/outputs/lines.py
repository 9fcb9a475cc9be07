"""Each result as one line of standard output."""

import json
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from alprs.core.results import Box
from alprs.outputs.records import openalpr_record, plate_record
from alprs.outputs.result import InputResult

if TYPE_CHECKING:
    from alprs.outputs.terminal import Terminal


class OutputFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    OPENALPR = "openalpr"


@dataclass(frozen=True)
class LineSink:
    """A failure also gets a line on standard error."""

    terminal: Terminal
    format: OutputFormat
    roi: Box | None = None

    def write(self, source: str, result: InputResult) -> None:
        if line := format_line(self.format, source, result, self.roi):
            self.terminal.result(line)
        if result.error:
            self.terminal.notice(f"{source}: {result.error}")


def format_line(
    format_: OutputFormat, source: str, result: InputResult, roi: Box | None
) -> str | None:
    """None where the format has no way to show a failure."""
    record: dict[str, Any]
    if format_ is OutputFormat.JSON:
        record = {"source": source, "plates": [plate_record(plate) for plate in result.plates]}
    elif result.error and not result.plates:
        return None
    elif format_ is OutputFormat.TEXT:
        return _text_line(source, result)
    else:
        record = openalpr_record(result.plates, result.size_wh, result.seconds, roi)
        record["source"] = source
    if result.event:
        record |= result.event.time_fields()
    if result.error:
        record["error"] = result.error
    return json.dumps(record)


def printable(text: str) -> str:
    """A file's name can neither break the line nor steer the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _text_line(source: str, result: InputResult) -> str:
    plates = ", ".join(f"{plate.text} ({plate.confidence:.2f})" for plate in result.plates)
    line = f"{printable(source)}: {plates or 'no plate'}"
    if event := result.event:
        when = event.time_fields().get("start_time") or f"{event.start:.1f} s"
        line += f" at {when}, {event.frames} frame{'s' * (event.frames != 1)}"
    return line
