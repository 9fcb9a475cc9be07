"""Time per stage of one run."""

from time import perf_counter


class StageClock:
    """Adds up seconds under each stage's name, in the order of first use."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}

    def stage(self, name: str) -> _Stage:
        """A context that is timed."""
        return _Stage(self.seconds, name)


class _Stage:
    """Not by `contextmanager`, which costs three times as much, a hundred times a photo."""

    __slots__ = "_name", "_seconds", "_start"

    def __init__(self, seconds: dict[str, float], name: str) -> None:
        self._seconds, self._name = seconds, name

    def __enter__(self) -> None:
        self._start = perf_counter()

    def __exit__(self, *_: object) -> None:
        spent = perf_counter() - self._start
        self._seconds[self._name] = self._seconds.get(self._name, 0.0) + spent
