"""The one way in which hot loops are compiled."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba

P = ParamSpec("P")
R = TypeVar("R")


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile with Numba on first call; keep the result on disk where that is possible."""
    options = {"nogil": True, "fastmath": True, "error_model": "numpy"}
    try:
        compiled = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no cache folder is writable
        compiled = numba.njit(**options)(function)
    return cast(Callable[P, R], compiled)
