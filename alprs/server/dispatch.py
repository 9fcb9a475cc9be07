"""Handing jobs to the workers, a few at a time when many are waiting.

Each exchange with a worker wakes three threads and cools the processor's caches. Under load,
chunks save a third of what the serving process spends on a photo.
"""

import asyncio
import traceback
from collections import deque
from collections.abc import Sequence
from functools import partial
from typing import Any

from alprs.recognition.pool import WorkerPool
from alprs.recognition.recognizer import Recognizer
from alprs.server.jobs import Job
from alprs.server.uploads import Upload

MAX_CHUNK_JOBS = 6
CHUNKS_PER_WORKER = 2
"""One that is being read, and the next."""

type _Call = tuple[Job[Any], bytes, str]


class Dispatcher:
    """Used from the event loop alone. A job waits here only while every worker is busy."""

    def __init__(self, pool: WorkerPool) -> None:
        self._pool = pool
        self._waiting: deque[tuple[_Call, asyncio.Future[Any]]] = deque()
        self._free_places = CHUNKS_PER_WORKER * pool.count

    async def run[T](self, job: Job[T], upload: Upload) -> T:
        outcome: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.append(((job, upload.encoded, upload.filename), outcome))
        self._send()
        return await outcome

    def _send(self) -> None:
        while self._waiting and self._free_places:
            size = max(1, min(MAX_CHUNK_JOBS, len(self._waiting) // self._pool.count))
            calls, outcomes = zip(*(self._waiting.popleft() for _ in range(size)), strict=True)
            chunk = asyncio.create_task(self._read(calls))
            self._free_places -= 1
            chunk.add_done_callback(partial(self._finish, outcomes))

    async def _read(self, calls: Sequence[_Call]) -> list[Any]:
        try:
            return await asyncio.wrap_future(self._pool.submit(_run_chunk, calls))
        except Exception as error:  # a worker died, or none can be started
            return [error] * len(calls)

    def _finish(self, outcomes: Sequence[asyncio.Future[Any]], chunk: asyncio.Future[Any]) -> None:
        self._free_places += 1
        if chunk.cancelled():  # the server is stopping
            return
        for outcome, result in zip(outcomes, chunk.result(), strict=True):
            if outcome.cancelled():
                continue
            if isinstance(result, Exception):
                outcome.set_exception(result)
            else:
                outcome.set_result(result)
        self._send()


def _run_chunk(recognizer: Recognizer, calls: Sequence[_Call]) -> list[Any]:
    """Each job's result, or its exception."""
    results = []
    for job, encoded, name in calls:
        try:
            results.append(job(recognizer, encoded, name))
        except Exception as error:
            error.add_note(traceback.format_exc())  # for the log; a traceback cannot travel
            results.append(error)
    return results
