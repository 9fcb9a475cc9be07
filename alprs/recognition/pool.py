"""Worker processes that keep a reader loaded, for batches and the server alike."""

import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from functools import cache
from typing import Any

import cv2
from threadpoolctl import threadpool_limits

from alprs.recognition.recognizer import Recognizer
from alprs.recognition.settings import ReaderSettings
from alprs.resources import SAMPLE_PHOTO

_recognizer: Recognizer
"""Set in each worker as it starts."""


class WorkerPool:
    """Processes, not threads: a reader's Python code would hold threads to one core.

    When a worker dies, the unfinished jobs raise `BrokenProcessPool`, and the next job starts new
    workers. Whoever sent a lost job decides whether to send it again, as it may be the cause.
    """

    def __init__(self, settings: ReaderSettings, count: int, start_method: str) -> None:
        compile_kernels(settings)  # once here, or else every worker would
        self.count = count
        self._settings = settings
        self._context = multiprocessing.get_context(start_method)
        self._executor = self._new_executor()

    def submit[T](self, job: Callable[..., T], *arguments: Any) -> Future[T]:
        """Have a worker call `job(recognizer, *arguments)`."""
        try:
            return self._executor.submit(_run, job, *arguments)
        except BrokenProcessPool:
            self.close()
            self._executor = self._new_executor()
            return self._executor.submit(_run, job, *arguments)

    def start_workers(self) -> None:
        """Now, instead of as the first jobs come."""
        wait([self._executor.submit(int) for _ in range(self.count)])

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)

    def _new_executor(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(self.count, self._context, _start_worker, (self._settings,))


@cache
def compile_kernels(settings: ReaderSettings) -> None:
    """Or load them from Numba's cache, so that no photo's time includes that."""
    replace(settings, roi=None).build().recognize(SAMPLE_PHOTO)


def use_one_thread() -> None:
    """Workers take one core each; threads of their own would only compete."""
    cv2.setNumThreads(1)
    threadpool_limits(1)


def _start_worker(settings: ReaderSettings) -> None:
    global _recognizer
    use_one_thread()
    warnings.filterwarnings("ignore", module=r"PIL\.")  # a bad file gets a message of our own
    # Ctrl-C reaches the whole process group; the parent alone decides what follows.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    compile_kernels(settings)
    _recognizer = settings.build()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run[T](job: Callable[..., T], *arguments: Any) -> T:
    return job(_recognizer, *arguments)
