"""The running service: its parts, their threads, and the chores between events."""

import queue
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from alprs.recognition.pool import compile_kernels
from alprs.recognition.settings import ReaderSettings
from alprs.video.events import Event
from alprs.watch.arrivals import Arrivals
from alprs.watch.cameras import SiteCamera
from alprs.watch.console import show
from alprs.watch.delivery import Receiver
from alprs.watch.folder import claimed
from alprs.watch.knownfile import KnownFile
from alprs.watch.listing import text_line
from alprs.watch.log import Log, LogError
from alprs.watch.mqtt import Mqtt
from alprs.watch.problems import Problems
from alprs.watch.recorder import Recorder, deadline_of, pictures_of
from alprs.watch.sitefile import blamed_on, load_site
from alprs.watch.webhooks import Command, Feed

_CHORE_SECONDS = 0.25
_LOG_PATIENCE_SECONDS = 0.5
"""How long the gate may wait for a log that another program holds."""
_MAX_WAITING_EVENTS = 32
"""Each holds a whole frame."""
_STOP_SECONDS = 5
_DAY_SECONDS = 24 * 3600
_EXPIRY = "deleting old visits"


class _Arrival(NamedTuple):
    camera: str
    event: Event
    connected_at: float | None
    deadline: float


class Service:
    """Building one checks the site file and all that it names, and starts nothing."""

    def __init__(self, path: Path, problems: Problems | None = None) -> None:
        self.path, self.site = path, load_site(path)
        self.problems = problems or Problems()
        self.log = Log(self.site.data, _LOG_PATIENCE_SECONDS)
        self.cameras = [
            SiteCamera(settings, path, ("cameras", place), self.problems)
            for place, settings in enumerate(self.site.cameras)
        ]
        self._receivers = self._build_receivers()
        with blamed_on(path, "known"):
            self.known = KnownFile(self.site.known, self.site.data, self.problems)
        self.recorder = Recorder(self.log, self._receivers, self.problems)
        self._arrivals: queue.Queue[_Arrival | None] = queue.Queue(_MAX_WAITING_EVENTS)
        self._stop = threading.Event()
        self._failure: BaseException | None = None

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Takes the data folder and opens the log, for `run`."""
        with claimed(self.site.data), closing(self.log):
            self.recorder.open()
            yield

    def run(self, stop: threading.Event, on_ready: Callable[[], None] = lambda: None) -> None:
        """Until `stop` is set or, with no web page, all recordings are played and delivered."""
        self._stop = stop
        with ExitStack() as stack:
            for receiver in self._receivers:
                receiver.start()
                stack.callback(receiver.close)
            compile_kernels(ReaderSettings())  # or the first vehicle would wait
            recording = self._start(self._record)
            readers = [self._start(partial(camera.run, self._on_event)) for camera in self.cameras]
            on_ready()
            try:
                while not stop.wait(_CHORE_SECONDS) and not self._is_done(readers):
                    self.known.refresh()
                    self.recorder.catch_up()
                    self._expire()
            finally:
                self._finish(readers, recording)
        if self._failure:
            raise self._failure

    def cameras_up(self) -> dict[str, bool]:
        return {camera.name: camera.state.up for camera in self.cameras}

    def _build_receivers(self) -> list[Receiver]:
        site, log, problems = self.site, self.log, self.problems
        receivers: list[Receiver] = []
        for place, webhook in enumerate(site.webhooks):
            with blamed_on(self.path, "webhooks", place, "trust"):
                if webhook.when == "known":
                    receivers.append(Command(site, webhook, problems))
                else:
                    receivers.append(Feed(site, webhook, log, problems))
        if site.mqtt:
            with blamed_on(self.path, "mqtt", "trust"):
                receivers.append(Mqtt(site.mqtt, self.cameras_up, log, problems))
        return receivers

    def _start(self, work: Callable[[], None]) -> threading.Thread:
        """A fault of ours ends the service, for systemd to restart, rather than one thread."""

        def guarded() -> None:
            try:
                work()
            except BaseException as error:
                self._failure = error
                self._stop.set()

        thread = threading.Thread(target=guarded, daemon=True)
        thread.start()
        return thread

    def _on_event(self, camera: SiteCamera, event: Event) -> None:
        connected_at = camera.state.since if camera.source.live else None
        self._arrivals.put(_Arrival(camera.name, event, connected_at, deadline_of(event)))

    def _record(self) -> None:
        arrivals = {c.name: Arrivals(c.name, c.source.name, self.log) for c in self.cameras}
        for camera, event, connected_at, deadline in iter(self._arrivals.get, None):
            if visit := arrivals[camera].visit(event, self.known.current.plates, connected_at):
                visit = self.recorder.record(visit, pictures_of(event), deadline)
                show(text_line(visit), sys.stdout)
            self._arrivals.task_done()

    def _expire(self) -> None:
        try:
            self.log.expire(time.time() - self.site.keep_days * _DAY_SECONDS)
        except LogError as error:
            self.problems.report(_EXPIRY, str(error))
        else:
            self.problems.clear(_EXPIRY)

    def _is_done(self, readers: list[threading.Thread]) -> bool:
        if self.site.web or any(reader.is_alive() for reader in readers):
            return False
        queues = (receiver.queue for receiver in self._receivers if receiver.queue)
        return not self._arrivals.unfinished_tasks and all(q.is_empty() for q in queues)

    def _finish(self, readers: list[threading.Thread], recording: threading.Thread) -> None:
        """Vehicles that are still in view get their visit."""
        for camera in self.cameras:
            camera.close()
        for reader in readers:
            reader.join(_STOP_SECONDS)
        if recording.is_alive():
            self._arrivals.put(None)
            recording.join()
        self.recorder.catch_up()
        if lost := self.recorder.unstored:
            self.problems.tell(f"{lost} visit(s) could not be written to the log, and are lost")
