"""Lines for whoever is looking, which must never hold up the gate."""

import select
from contextlib import suppress
from typing import TextIO


def show(line: str, stream: TextIO | None) -> None:
    """Left out if the stream is a pipe that nobody reads, or a file on a disk that is full."""
    if stream and _has_room(stream):
        with suppress(OSError, UnicodeError):
            stream.write(line)
            stream.flush()


def _has_room(stream: TextIO) -> bool:
    try:
        return bool(select.select([], [stream], [], 0)[1])
    except OSError, TypeError, ValueError:  # it is no file, or this is Windows
        return True
