"""Results to standard output; notices and the progress bar to standard error."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr
from time import monotonic
from typing import TYPE_CHECKING

from alprs.outputs.lines import printable

if TYPE_CHECKING:
    from rich.progress import Progress

_REDRAW_SECONDS = 0.1


class Terminal:
    """Safe to share between threads."""

    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._drawn_at = 0.0
        self._lock = threading.Lock()

    def result(self, line: str) -> None:
        with self._lock:
            if self._bar and sys.stdout.isatty():
                self._bar.console.out(line, highlight=False)
            else:
                sys.stdout.write(f"{line}\n")
                sys.stdout.flush()

    def notice(self, message: str) -> None:
        with self._lock:
            print(f"alprs: {printable(message)}", file=sys.stderr, flush=True)

    @contextmanager
    def progress_bar(self, count_inputs: Callable[[], int]) -> Iterator[None]:
        """Shown on a terminal only, so only there is the count paid for."""
        if not sys.stderr.isatty():
            yield
            return
        from rich import progress
        from rich.console import Console

        # No thread redraws it, since the workers are forked from this process.
        with progress.Progress(
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            progress.TextColumn("{task.description}"),
            console=Console(file=sys.stderr, soft_wrap=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
        ) as self._bar:
            self._bar.add_task("", total=count_inputs())
            try:
                yield
            finally:
                self._bar = None

    def advance(self, inputs: int = 1, detail: str = "") -> None:
        if self._bar is None:
            return
        self._bar.update(self._bar.task_ids[0], advance=inputs, description=detail)
        if monotonic() - self._drawn_at > _REDRAW_SECONDS:
            self._drawn_at = monotonic()
            self._bar.refresh()


@contextmanager
def native_messages_dropped() -> Iterator[None]:
    """Keep only Python's writes to standard error.

    libpng, libjpeg and FFmpeg write there by themselves, without the file's name and at times
    with a stream's password.
    """
    encoding = sys.stderr.encoding
    if sys.stderr is not sys.__stderr__:
        yield
        return
    with (
        os.fdopen(os.dup(2), "w", 1, encoding, "backslashreplace") as stderr,
        redirect_stderr(stderr),
    ):
        discard_writes(2)
        try:
            yield
        finally:
            os.dup2(stderr.fileno(), 2)


def discard_writes(descriptor: int) -> None:
    null = os.open(os.devnull, os.O_WRONLY)
    if null != descriptor:
        os.dup2(null, descriptor)
        os.close(null)
