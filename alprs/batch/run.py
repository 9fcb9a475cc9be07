"""One run of `alprs recognize`: each input goes to whoever reads it, and on to the outputs."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, groupby, islice
from typing import TYPE_CHECKING

from alprs.batch.inputs import Input, Inputs
from alprs.batch.ordered import Workers, read_in_order
from alprs.batch.photos import PhotoReader
from alprs.outputs.reading import Reading
from alprs.outputs.rowfile import Finished
from alprs.outputs.sink import Sink
from alprs.recognizer import Recognizer
from alprs.settings import ReaderSettings

if TYPE_CHECKING:
    from alprs.batch.videos import VideoReader


@dataclass(frozen=True)
class Run:
    settings: ReaderSettings
    recognizer: Recognizer
    sink: Sink
    stop: threading.Event
    jobs: int
    cluster: Workers | None = None

    def read(self, inputs: Inputs) -> bool:
        """Files in input order, then all live sources at once. False if files were left unread."""
        finished = self.sink.rows.finished if self.sink.rows else Finished()
        terminal = self.sink.terminal
        if finished.names:
            terminal.notice(f"resuming after {len(finished.names)} input(s) that have their rows")
        first_two = list(islice(inputs, 2))
        if not first_two and not inputs.live:
            terminal.notice("found no photos or videos")
        if len(first_two) > 1 or any(item.video for item in first_two):
            with terminal.progress_bar(lambda: sum(1 for _ in _unfinished(inputs, finished))):
                self._read_files(inputs, finished)
        else:
            self._read_files(inputs, finished)
        if self.stop.is_set():
            return False
        for notice in inputs.skipped.notices():
            terminal.notice(notice)
        if inputs.live:
            self._videos().read_together(inputs.live)
        return True

    def _read_files(self, inputs: Inputs, finished: Finished) -> None:
        for are_photos, items in groupby(_unfinished(inputs, finished), lambda i: i.video is None):
            if are_photos:
                for photo, reading in self._photo_readings(items):
                    self.sink.write(photo.source, photo.name, reading)
                    self.sink.terminal.advance()
            else:
                for video in self._until_stopped(items):
                    resumed = video.name == finished.last_name
                    self._videos().read(video, finished.last_plates if resumed else ())
                    self.sink.terminal.advance()
            if self.stop.is_set():
                return

    def _photo_readings(self, photos: Iterator[Input]) -> Iterator[tuple[Input, Reading]]:
        if self.cluster:
            yield from read_in_order(photos, self.cluster, self.stop)
            return
        draw = self.sink.picture_folder is not None
        one_each = list(islice(photos, self.jobs))
        photos = chain(one_each, photos)
        if len(one_each) == 1:
            reader = PhotoReader(self.recognizer, draw)
            yield from ((photo, reader.read(photo)) for photo in self._until_stopped(photos))
            return
        from alprs.batch.processes import ProcessWorkers

        with closing(ProcessWorkers(self.settings, draw, len(one_each))) as workers:
            yield from read_in_order(photos, workers, self.stop)

    def _until_stopped(self, items: Iterable[Input]) -> Iterator[Input]:
        for item in items:
            if self.stop.is_set():
                return
            yield item

    def _videos(self) -> "VideoReader":
        from alprs.batch.videos import VideoReader

        return VideoReader(self.recognizer, self.sink, self.stop)


def _unfinished(inputs: Inputs, finished: Finished) -> Iterator[Input]:
    # A video that was cut short goes first: only the last rows of a file can be incomplete.
    if finished.last_name is not None:
        yield from (item for item in inputs if item.video and item.name == finished.last_name)
    yield from (item for item in inputs if item.name not in finished.names)
