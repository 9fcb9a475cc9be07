"""Workers of a Dask cluster. They are sent all they need, and share no disk with the client."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any

from alprs.batch.inputs import Input
from alprs.batch.ordered import Waiter
from alprs.batch.photos import PhotoReader
from alprs.core.errors import AlprsError
from alprs.layouts import Region, load_region
from alprs.outputs.result import InputResult
from alprs.recognition.pool import use_one_thread
from alprs.recognition.settings import ReaderSettings

CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 2


@dataclass(frozen=True)
class _Shipment:
    """A reader, with the content of its layout file and model folder."""

    settings: ReaderSettings
    draw: bool
    model_files: tuple[tuple[str, bytes], ...]


class ClusterWorkers:
    def __init__(
        self, address: str, settings: ReaderSettings, draw: bool, notify: Callable[[str], None]
    ) -> None:
        try:
            import dask.config
            import distributed
        except ImportError:
            raise AlprsError(
                "--scheduler needs Dask: install alprs with the extra `cluster`"
            ) from None
        # Photos travel inside their tasks on purpose: the scheduler can then send them again.
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "2 GB"})
        # Its tracebacks would only repeat what our own messages say.
        for logger in ("distributed", "distributed.client"):
            logging.getLogger(logger).setLevel(logging.CRITICAL)
        self._address, self._notify = address, notify
        self._distributed: Any = distributed
        self._threads: int | None = None
        self._counted_at = 0.0
        try:
            self._client = self._distributed.Client(address, timeout=CONNECT_SECONDS)
        except (OSError, ValueError, RuntimeError) as error:
            raise AlprsError(f"no Dask scheduler answers at {address} ({error})") from None
        self._shipment = self._client.submit(partial(_deliver, _pack(settings, draw)), pure=False)

    def count(self) -> int:
        """Workers may come and go during a run."""
        if self._threads is None or monotonic() - self._counted_at > _RECOUNT_SECONDS:
            try:
                threads = sum(self._client.nthreads().values())
            except OSError, RuntimeError, AttributeError:
                raise self._lost() from None
            if not threads and self._threads != 0:
                self._notify(f"waiting for workers to join {self._address}")
            self._threads, self._counted_at = threads, monotonic()
        return max(1, self._threads)

    def submit(self, photos: Sequence[Input]) -> Waiter:
        if self._client.status != "running":
            raise self._lost()
        task = partial(_read_chunk, [photo.with_content() for photo in photos])
        future = self._client.submit(task, self._shipment, pure=False)

        def wait(seconds: float) -> list[InputResult]:
            try:
                results: list[InputResult] = future.result(seconds)
            except TimeoutError:
                self.count()
                raise
            except self._distributed.KilledWorker:
                raise BrokenExecutor from None
            except CancelledError, OSError:
                raise self._lost() from None
            except Exception as error:
                raise ConnectionError(
                    f"the cluster failed ({error!r}); its machines need this version of alprs"
                ) from None
            return results

        return wait

    def close(self) -> None:
        self._client.close()

    def _lost(self) -> ConnectionError:
        return ConnectionError(f"lost the Dask scheduler at {self._address}")


def _pack(settings: ReaderSettings, draw: bool) -> _Shipment:
    region, model = settings.region, settings.model
    files: tuple[tuple[str, bytes], ...] = ()
    if model:
        # Subfolders hold nothing that reading needs, only such things as training checkpoints.
        files = tuple((file.name, file.read_bytes()) for file in model.iterdir() if file.is_file())
    region = region if isinstance(region, Region | None) else load_region(region)
    return _Shipment(replace(settings, region=region, model=None), draw, files)


def _deliver(shipment: _Shipment) -> _Shipment:
    """As a task's result, the shipment reaches each worker once, and outlives any of them."""
    return shipment


@lru_cache(maxsize=2)
def _unpack(shipment: _Shipment) -> tuple[PhotoReader, TemporaryDirectory[str]]:
    use_one_thread()
    folder = TemporaryDirectory(prefix="alprs-model-")
    for name, content in shipment.model_files:
        Path(folder.name, name).write_bytes(content)
    model = Path(folder.name) if shipment.model_files else None
    return PhotoReader(replace(shipment.settings, model=model).build(), shipment.draw), folder


def _read_chunk(photos: Sequence[Input], shipment: _Shipment) -> list[InputResult]:
    return _unpack(shipment)[0].read_all(photos)
