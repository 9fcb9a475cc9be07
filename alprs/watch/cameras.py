"""A camera of the site, and the thread that turns its events into visits."""

import os
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from alprs.core.errors import AlprsError
from alprs.core.results import Box
from alprs.layouts import load_region
from alprs.recognition.settings import ReaderSettings
from alprs.video.camera import Camera, CameraState
from alprs.video.events import Event
from alprs.video.sources import VideoSource, video_source
from alprs.watch.problems import Problems
from alprs.watch.site import CameraSettings
from alprs.watch.sitefile import Key, blamed_on

_RESTART_SECONDS = 30


class SiteCamera:
    """Building one checks its settings, and connects to nothing."""

    def __init__(self, settings: CameraSettings, path: Path, key: Key, problems: Problems) -> None:
        self.name, self.roi = settings.name, Box(*settings.roi) if settings.roi else None
        self._subject, self._problems = f"camera {self.name}", problems
        with blamed_on(path, *key, "url"):
            self.source = _source(settings.url, path.parent)
        reader = ReaderSettings(None, min_confidence=settings.min_confidence, roi=self.roi)
        if settings.region:
            with blamed_on(path, *key, "region"):
                names = (name.strip() for item in settings.region for name in item.split(","))
                parts = [path.parent / n if n.lower().endswith(".toml") else n for n in names]
                reader = replace(reader, region=load_region(parts))
        with blamed_on(path, *key, "model"):
            recognizer = replace(reader, model=settings.model).build()
        self._new_camera = partial(
            Camera,
            self.source,
            recognizer,
            trust=settings.trust,
            repeat=settings.repeat,
            on_state=self._tell,
        )
        with blamed_on(path, *key, "trust"):
            self.camera = self._new_camera()
        self.finished = False
        """A recording has played to its end."""
        self._fault: CameraState | None = None
        self._closed = threading.Event()

    @property
    def state(self) -> CameraState:
        return self._fault or self.camera.state

    @property
    def failed(self) -> bool:
        """A recording could not be read to its end."""
        return self._fault is not None and not self.source.live

    def run(self, on_event: Callable[[SiteCamera, Event], None]) -> None:
        """The camera mends its own connection. This starts it anew after any other fault."""
        while not self._closed.is_set():
            try:
                for event in self.camera.events():
                    on_event(self, event)
            except AlprsError as error:
                self._fault = CameraState(False, str(error), time.time())
                self._problems.report(self._subject, str(error))
                if self.failed or self._closed.wait(_RESTART_SECONDS):
                    return
                self.camera, self._fault = self._new_camera(), None
            else:
                self.finished = not self._closed.is_set()
                if self.finished:
                    self._problems.tell(f"{self._subject}: the recording has ended")
                return

    def close(self) -> None:
        self._closed.set()
        self.camera.close()

    def _tell(self, state: CameraState) -> None:
        if state.up:
            self._problems.clear(self._subject)
        elif state.retrying:
            self._problems.report(self._subject, f"{state.cause}; trying again")


def _source(url: str, folder: Path) -> VideoSource:
    source = video_source(url)
    if source is None:
        raise AlprsError("expected a camera's address, a webcam's number or a video file")
    if not source.live:
        source = replace(source, address=os.fspath(folder / url))
    source.check()
    return source
