"""The one way in which hot loops are compiled."""

import logging
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core import event

P = ParamSpec("P")
R = TypeVar("R")

_OPTIONS = {"nogil": True, "fastmath": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile with Numba on first call; keep the result on disk where that is possible."""
    try:
        compiled = numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # no cache folder is writable
        compiled = numba.njit(**_OPTIONS)(function)
    return cast(Callable[P, R], compiled)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the pause, once. Loading a kernel from the cache is no such event."""

    given = False

    def on_start(self, compilation: Any) -> None:
        dispatcher = compilation.data["dispatcher"]
        if self.given or not str(dispatcher.py_func.__module__).startswith("alprs."):
            return
        self.given = True
        if dispatcher.stats.cache_path:
            outlook = "later runs start at once"
        else:
            outlook = "to do this only once, set NUMBA_CACHE_DIR to a writable folder"
        logging.getLogger("alprs").warning("alprs: compiling for this processor; %s", outlook)

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
