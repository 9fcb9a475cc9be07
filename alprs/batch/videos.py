"""The events of video files and live sources. Decoding and kernels let threads overlap."""

import threading
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from alprs.batch.inputs import Input
from alprs.core.errors import AlprsError
from alprs.outputs.csv_sink import Finished
from alprs.outputs.drawing import draw_plates
from alprs.outputs.pictures import encode_picture
from alprs.outputs.result import InputResult
from alprs.outputs.sinks import Sinks
from alprs.outputs.terminal import Terminal
from alprs.recognition.recognizer import Recognizer
from alprs.video.events import Event
from alprs.video.reader import read_events

_MAX_HELD_PICTURES = 8
_MAX_HELD_READINGS = 10_000


@dataclass(frozen=True)
class VideoReader:
    recognizer: Recognizer
    sinks: Sinks
    terminal: Terminal
    stop: threading.Event
    trust: Path | None = None
    """A PEM file with the certificates of the cameras."""
    persistent: bool = False
    """Whether a camera that refuses the login from the start is tried again."""

    def read_in_order(self, videos: Iterable[Input], jobs: int, finished: Finished) -> None:
        """Read `jobs` files at once; each holds its events until those before it are written."""
        running: deque[Future[bool]] = deque()
        with self._threads(jobs) as threads:
            for video in videos:
                written = finished.last_plates if video.name == finished.last_name else ()
                previous = running[-1] if running else None
                running.append(threads.submit(self._read, video, written, previous))
                if len(running) == jobs:
                    _join([running.popleft()])
            _join(running)

    def read_together(self, sources: Sequence[Input]) -> None:
        """A live source has no end for the next to wait for."""
        # Where the run goes on for the other cameras anyway, none is given up.
        reader = replace(self, persistent=len(sources) > 1)
        with self._threads(len(sources)) as threads:
            _join([threads.submit(reader._read, source, (), None) for source in sources])

    @contextmanager
    def _threads(self, count: int) -> Iterator[ThreadPoolExecutor]:
        with ThreadPoolExecutor(count) as threads:
            try:
                yield threads
            except BaseException:  # an output failed, so the other threads have nowhere to write
                self.stop.set()
                raise

    def _read(self, video: Input, written: Iterable[str], previous: Future[bool] | None) -> bool:
        """Whether it was written to its end. `written` are plates that an earlier run reported."""
        held: list[InputResult] = []

        def write_held() -> None:
            # Nothing may follow a video that was cut short, or `--resume` would skip its rest.
            if previous is None or previous.result():
                for reading in held:
                    self.sinks.write(video.source, video.name, reading)
            held.clear()

        def show_progress(done: int, total: int | None) -> None:
            if previous is None or previous.done():
                self.terminal.advance(0, f"frame {done}" + (f" of {total}" if total else ""))

        limit = _MAX_HELD_PICTURES if self.sinks.pictures else _MAX_HELD_READINGS
        with closing(self._readings(video, Counter(written), show_progress)) as readings:
            for reading in readings:
                held.append(reading)
                if previous is None or previous.done() or len(held) == limit:
                    write_held()
        write_held()
        self.terminal.advance()
        return not self.stop.is_set()

    def _readings(
        self, video: Input, written: Counter[str], on_progress: Callable[[int, int | None], None]
    ) -> Generator[InputResult]:
        """A failure is the last reading: one video's must not cost the others."""
        assert video.video
        events = read_events(
            video.video,
            self.recognizer,
            keep_frames=self.sinks.pictures is not None,
            trust=self.trust,
            persistent=self.persistent,
            stop=self.stop,
            on_progress=on_progress,
            on_notice=lambda line: self.terminal.notice(f"{video.source}: {line}"),
        )
        try:
            with closing(events):
                for event in events:
                    if written[event.plate.text]:
                        written[event.plate.text] -= 1
                    else:
                        yield _reading(event)
        except AlprsError as error:
            yield InputResult(error=str(error))
        except Exception as error:  # not its message, which may quote a stream's password
            yield InputResult(error=f"the reader failed on it: {type(error).__name__}")


def _join(futures: Sequence[Future[bool]]) -> None:
    """Wait for all, or raise the first exception."""
    while True:
        # With a timeout, since on Windows an endless wait is deaf to Ctrl-C.
        done, not_done = wait(futures, 1, FIRST_EXCEPTION)
        for future in done:
            future.result()
        if not not_done:
            return


def _reading(event: Event) -> InputResult:
    picture = None
    if event.best_frame is not None:
        picture = encode_picture(draw_plates(event.best_frame, [event.plate]))
    return InputResult((event.plate,), event.frame_size, picture=picture, event=event)
