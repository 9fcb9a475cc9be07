"""The events of video files and live sources, written as they come."""

import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass

from alprs.batch.inputs import Input
from alprs.errors import AlprsError
from alprs.outputs.drawing import draw_plates
from alprs.outputs.pictures import encode_picture
from alprs.outputs.reading import Reading
from alprs.outputs.sink import Sink
from alprs.recognizer import Recognizer
from alprs.video.events import Event
from alprs.video.reader import read_events


@dataclass(frozen=True)
class VideoReader:
    recognizer: Recognizer
    sink: Sink
    stop: threading.Event

    def read(self, item: Input, written_plates: Iterable[str] = ()) -> None:
        """Leave out the events of `written_plates`, which an interrupted run has reported."""
        assert item.video
        written = Counter(written_plates)
        events = read_events(
            item.video,
            self.recognizer,
            keep_frames=self.sink.picture_folder is not None,
            stop=self.stop,
            on_progress=self._show_frames,
            on_notice=lambda line: self.sink.terminal.notice(f"{item.source}: {line}"),
        )
        try:
            with closing(events):
                for event in events:
                    if written[event.plate.text]:
                        written[event.plate.text] -= 1
                    else:
                        self.sink.write(item.source, item.name, _reading(event))
        except AlprsError as error:
            self.sink.write(item.source, item.name, Reading(error=str(error)))

    def read_together(self, items: Sequence[Input]) -> None:
        """A live source has no end for the next to wait for."""
        with ThreadPoolExecutor(len(items)) as threads:
            futures = [threads.submit(self.read, item) for item in items]
            # With a timeout, since on Windows an endless wait is deaf to Ctrl-C.
            while wait(futures, 1, FIRST_EXCEPTION).not_done:
                if any(future.done() and future.exception() for future in futures):
                    self.stop.set()
                    break
        for future in futures:
            future.result()

    def _show_frames(self, done: int, total: int | None) -> None:
        self.sink.terminal.advance(0, f"frame {done} of {total}" if total else f"frame {done}")


def _reading(event: Event) -> Reading:
    picture = None
    if event.best_frame is not None:
        picture = encode_picture(draw_plates(event.best_frame, [event.plate]))
    return Reading((event.plate,), event.frame_size, picture=picture, event=event)
