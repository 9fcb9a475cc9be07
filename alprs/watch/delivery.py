"""What webhooks and MQTT share: news for the moment, and a queue that loses nothing."""

import ssl
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from alprs.core.errors import AlprsError
from alprs.watch.log import Log, LogError
from alprs.watch.problems import Problems
from alprs.watch.search import Search
from alprs.watch.visit import Pictures, Visit

FRESH_SECONDS = 10.0
"""For this long after a vehicle was seen, it may still be at the gate."""
RETRY_SECONDS = (0.25, 0.5, 1.0, 2.0, 5.0)
"""The pauses after a failed delivery; the last one repeats."""
_POLL_SECONDS = 1.0
_BATCH = 20


class DeliveryError(Exception):
    """The message gives the cause, without any secret."""


class Receiver(Protocol):
    @property
    def queue(self) -> Queue | None: ...

    def start(self) -> None: ...

    def announce(self, visit: Visit, pictures: Pictures, deadline: float) -> None:
        """A vehicle is here now. Nothing may go out after `deadline`, by `time.monotonic`."""

    def close(self) -> None: ...


class Queue:
    """Sends the log's visits in order, each at least once. The log remembers how far it got."""

    def __init__(
        self, identity: str, name: str, send: Callable[[Visit], None], log: Log, problems: Problems
    ) -> None:
        self.identity = identity
        self._name, self._send, self._log, self._problems = name, send, log, problems
        self._delivered: int | None = None
        self._news, self._closed = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._news.set()

    def is_empty(self) -> bool:
        with suppress(LogError):
            if self._delivered is not None:
                return not self._log.following(self._delivered, Search(), 1)
        return False

    def close(self) -> None:
        self._closed.set()
        self.wake()
        if self._thread.is_alive():
            self._thread.join(_POLL_SECONDS)  # so that a delivery under way is not repeated

    def _run(self) -> None:
        failures = 0
        while not self._closed.is_set():
            self._news.clear()
            try:
                for visit in (batch := self._next_batch()):
                    if self._closed.is_set():
                        return
                    self._deliver(visit)
                    failures = 0
                if not batch:
                    self._news.wait(_POLL_SECONDS)
            except LogError:  # which the recorder reports
                self._closed.wait(_POLL_SECONDS)
            except DeliveryError as error:
                self._problems.report(self._name, f"{error}; its events wait in the log")
                self._closed.wait(RETRY_SECONDS[min(failures, len(RETRY_SECONDS) - 1)])
                failures += 1

    def _next_batch(self) -> list[Visit]:
        if self._delivered is None:
            self._delivered = self._log.delivered_to(self.identity)
        return self._log.following(self._delivered, Search(), _BATCH)

    def _deliver(self, visit: Visit) -> None:
        self._send(visit)
        self._delivered = visit.number
        self._problems.clear(self._name)
        with suppress(LogError):  # on a full disk, a restart would only send it again
            self._log.mark_delivered(self.identity, visit.number)


def tls_context(trust: Path | None) -> ssl.SSLContext:
    """Trusts the system's authorities, or else the certificates in this file."""
    try:
        return ssl.create_default_context(cafile=trust)
    except ssl.SSLError:
        raise AlprsError(f"{trust}: holds no certificate in PEM form") from None
    except OSError as error:
        raise AlprsError(f"{trust}: {error.strerror}") from None
