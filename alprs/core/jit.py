"""The one way in which hot loops are compiled."""

import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, cast
from zlib import crc32

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable

_OPTIONS = {"fastmath": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
"""Kernels make no arrays, so they need not count references to each slice."""
_SHARED_CODE = [
    crc32(Path(__file__).with_name(name).read_bytes()) for name in ("jit.py", "simd.py")
]


def kernel[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Compile with Numba on first call; keep the result on disk where that is possible."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # no cache folder is writable
        compiled._cache = _QuickCache(function)
    return cast(Callable[P, R], compiled)


def subkernel[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """A part of kernels that Python never calls, which spares compiling a way in."""
    return cast(Callable[P, R], register_jitable(**_OPTIONS)(function))


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """What `cache=True` installs, less the 0.3 s that it spends on readying the compiler.

    Numba imports all its implementations and SciPy before it looks into the cache. Machine code
    that works on numbers and arrays needs only the runtime, and a miss readies the compiler anyway.
    These classes are private to Numba, so pyproject.toml admits only the releases that were tested.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # Numba looks only at the kernel's own file.
        self._cache_file._source_stamp = self._cache_file._source_stamp, _SHARED_CODE

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with suppress(OSError, EOFError, UnpicklingError):  # a damaged entry is compiled again
            return self._load_overload(signature, context)
        with suppress(OSError):
            self.flush()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full disk costs the next run time, not this one its result
            super().save_overload(signature, compiled)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the pause, once. Loading a kernel from the cache is no such event."""

    given = False
    unreported = False

    def on_start(self, compilation: Any) -> None:
        dispatcher = compilation.data["dispatcher"]
        if self.given or not str(dispatcher.py_func.__module__).startswith("alprs."):
            return
        self.given = self.unreported = True
        if dispatcher.stats.cache_path:
            outlook = "later runs start at once"
        else:
            outlook = "to do this only once, set NUMBA_CACHE_DIR to a writable folder"
        logging.getLogger("alprs").warning("alprs: compiling for this processor; %s", outlook)

    def on_end(self, compilation: Any) -> None:
        pass


def began_compiling() -> bool:
    """True once, after this process has first found a kernel missing from the cache."""
    began, _NOTICE.unreported = _NOTICE.unreported, False
    return began


_NOTICE = _CompileNotice()
event.register("numba:compile", _NOTICE)
