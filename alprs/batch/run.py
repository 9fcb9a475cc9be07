"""One run of `alprs recognize`: each input goes to whoever reads it, and on to the outputs."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, nullcontext
from dataclasses import dataclass, replace
from itertools import chain, groupby, islice, takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from alprs.batch.inputs import Input, Inputs
from alprs.batch.ordered import Workers, read_in_order
from alprs.batch.photos import PhotoReader
from alprs.core.filenames import plain_spelling
from alprs.outputs.csv_sink import Finished
from alprs.outputs.result import InputResult
from alprs.outputs.sinks import Sinks
from alprs.outputs.terminal import Terminal
from alprs.recognition.recognizer import Recognizer
from alprs.recognition.settings import ReaderSettings

if TYPE_CHECKING:
    from alprs.batch.videos import VideoReader

MANY_PHOTOS = 32
"""From this many on, workers pay for their start whatever the photos are."""
POOL_SECONDS = 0.3
"""Fewer photos get workers only if they promise this much work."""


@dataclass(frozen=True)
class BatchReader:
    settings: ReaderSettings
    recognizer: Recognizer
    sinks: Sinks
    terminal: Terminal
    stop: threading.Event
    jobs: int
    cluster: Workers | None = None
    trust: Path | None = None
    """A PEM file with the certificates of cameras."""

    def read(self, inputs: Inputs) -> bool:
        """Files in input order, then all live sources at once. False if files were left unread."""
        finished = self.sinks.csv.finished if self.sinks.csv else Finished()
        terminal = self.terminal
        if finished.names:
            finished = _matched(finished, inputs, terminal.notice)
        files = _unfinished(inputs, finished)
        first_two = list(islice(files, 2))
        if not (first_two or inputs.live or finished.names):
            terminal.notice("found no photos or videos")
        takes_long = len(first_two) > 1 or any(item.video for item in first_two)
        bar = terminal.progress_bar(lambda: sum(1 for _ in _unfinished(inputs, finished)))
        with bar if takes_long else nullcontext():
            self._read_files(chain(first_two, files), finished)
        if self.stop.is_set():
            return False
        for notice in inputs.skipped.notices():
            terminal.notice(notice)
        if inputs.live:
            self._videos().read_together(inputs.live)
        return True

    def _read_files(self, files: Iterable[Input], finished: Finished) -> None:
        files = takewhile(lambda _: not self.stop.is_set(), files)
        for are_photos, items in groupby(files, lambda item: item.video is None):
            if not are_photos:
                self._videos().read_in_order(items, self.jobs, finished)
                continue
            with closing(self._photo_results(items)) as results:
                for photo, result in results:
                    self.sinks.write(photo.source, photo.name, result)
                    self.terminal.advance()

    def _photo_results(self, photos: Iterator[Input]) -> Generator[tuple[Input, InputResult]]:
        if self.cluster:
            yield from read_in_order(photos, self.cluster, self.stop)
            return
        reader = PhotoReader(self.recognizer, draw=self.sinks.pictures is not None)
        if self.jobs == 1:
            yield from ((photo, reader.read(photo)) for photo in photos)
            return
        ahead = deque(islice(photos, max(MANY_PHOTOS, self.jobs)))
        if len(ahead) < MANY_PHOTOS:
            yield from self._read_while_quick(ahead, reader)
        if ahead and not self.stop.is_set():
            from alprs.batch.processes import ProcessWorkers

            count = min(self.jobs, len(ahead))
            with closing(ProcessWorkers(self.settings, reader.draw, count)) as workers:
                yield from read_in_order(chain(ahead, photos), workers, self.stop)

    def _read_while_quick(
        self, photos: deque[Input], reader: PhotoReader
    ) -> Iterator[tuple[Input, InputResult]]:
        """Take photos from the left, until the rest would be done sooner by workers."""
        kernels_loaded = False  # until they are, a photo's time says nothing of the next
        while photos and not self.stop.is_set():
            photo = photos.popleft()
            yield photo, (result := reader.read(photo))
            if kernels_loaded and len(photos) > 2 and result.seconds * len(photos) > POOL_SECONDS:
                return
            kernels_loaded = kernels_loaded or not result.error

    def _videos(self) -> VideoReader:
        from alprs.batch.videos import VideoReader

        return VideoReader(self.recognizer, self.sinks, self.terminal, self.stop, self.trust)


def _unfinished(inputs: Inputs, finished: Finished) -> Iterator[Input]:
    # A video that was cut short goes first: only the last rows of a file can be incomplete.
    if finished.last_name is not None:
        yield from (item for item in inputs if item.video and item.name == finished.last_name)
    yield from (item for item in inputs if item.name not in finished.names)


def _matched(finished: Finished, inputs: Inputs, notify: Callable[[str], None]) -> Finished:
    """With the names as the inputs spell them, if an editor or a file system has respelled any."""
    exact = finished.names.intersection(item.name for item in chain(inputs, inputs.live))
    strays = {plain_spelling(name) for name in finished.names - exact}
    respelled = {i.name for i in (inputs if strays else ()) if plain_spelling(i.name) in strays}
    strays -= set(map(plain_spelling, respelled))
    notice = f"resuming after {len(exact | respelled)} input(s) that have their rows"
    if strays:
        notice += f"; {len(strays)} other name(s) fit no input, such as {min(strays)!r}"
    notify(notice)
    return replace(finished, names=exact | respelled)
