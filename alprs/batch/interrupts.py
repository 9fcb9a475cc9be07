"""Ctrl-C and SIGTERM end a run between two results, never inside one."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

EXIT_INTERRUPTED = 130
_ECHO_SECONDS = 1
"""`timeout` and other launchers pass one signal on twice."""


@contextmanager
def stop_on_signals() -> Iterator[threading.Event]:
    """The first signal sets the event; a later one ends the process at once."""
    stop = threading.Event()
    first_at = None

    def handle(*_: object) -> None:
        nonlocal first_at
        if first_at is None:
            first_at = monotonic()
            stop.set()
        elif monotonic() - first_at > _ECHO_SECONDS:
            os._exit(EXIT_INTERRUPTED)

    before = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
