"""Sharing photos among workers, with results in input order and few in flight."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from itertools import islice
from typing import Protocol

from alprs.batch.inputs import Input
from alprs.outputs.result import InputResult

CHUNK_SECONDS = 0.1
"""Photos travel in chunks of about this much work, so that sending them costs little."""
MAX_CHUNK_PHOTOS = 24
CHUNKS_PER_WORKER = 4
_POLL_SECONDS = 0.2

type Waiter = Callable[[float], list[InputResult]]
"""Waits that many seconds for a chunk; raises TimeoutError, or BrokenExecutor if a worker died."""
type _Pending = deque[tuple[list[Input], Waiter]]


class Workers(Protocol):
    def count(self) -> int: ...

    def submit(self, photos: Sequence[Input]) -> Waiter: ...


class _StoppedError(Exception):
    pass


def read_in_order(
    photos: Iterable[Input], workers: Workers, stop: threading.Event
) -> Iterator[tuple[Input, InputResult]]:
    """Each photo once, until `stop` is set."""
    remaining = iter(photos)
    pending: _Pending = deque()
    chunk_size = 1
    try:
        while True:
            while len(pending) < CHUNKS_PER_WORKER * workers.count() and not stop.is_set():
                if not (chunk := list(islice(remaining, chunk_size))):
                    break
                pending.append((chunk, workers.submit(chunk)))
            if not pending:
                return
            results = _wait(pending[0][1], stop)
            if results is None:
                yield from _recover(pending, workers, stop)
                pending.clear()
                continue
            yield from zip(pending.popleft()[0], results, strict=True)
            chunk_size = _next_chunk_size(chunk_size, results)
    except _StoppedError:
        return


def _next_chunk_size(size: int, results: Sequence[InputResult]) -> int:
    seconds_each = max(1e-6, sum(result.seconds for result in results) / len(results))
    return max(1, min(round(CHUNK_SECONDS / seconds_each), size + 1, MAX_CHUNK_PHOTOS))


def _wait(waiter: Waiter, stop: threading.Event) -> list[InputResult] | None:
    """None if the worker died."""
    while not stop.is_set():
        try:
            return waiter(_POLL_SECONDS)
        except BrokenExecutor:
            return None
        except TimeoutError:
            continue
    raise _StoppedError


def _recover(
    pending: _Pending, workers: Workers, stop: threading.Event
) -> Iterator[tuple[Input, InputResult]]:
    """Read the lost photos one at a time, so that only one that kills its worker fails."""
    outcomes = [(chunk, _wait(waiter, stop)) for chunk, waiter in pending]
    for chunk, results in outcomes:
        if results is not None:
            yield from zip(chunk, results, strict=True)
            continue
        for photo in chunk:
            alone = _wait(workers.submit([photo]), stop)
            failure = InputResult(error="the worker that read it died, perhaps for lack of memory")
            yield photo, alone[0] if alone else failure
