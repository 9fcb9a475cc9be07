"""What is wrong at the moment, for standard error, the web page and `/health`."""

import sys
from collections.abc import Callable

from alprs.outputs.lines import printable
from alprs.watch.console import show


def say(line: str) -> None:
    show(f"alprs: {printable(line)}\n", sys.stderr)


class Problems:
    """Each subject's problem is told once when it begins, and once when it ends."""

    def __init__(self, tell: Callable[[str], None] = say) -> None:
        self.tell = tell
        self._causes: dict[str, str] = {}

    def report(self, subject: str, cause: str) -> None:
        if self._causes.get(subject) != cause:
            self._causes[subject] = cause
            self.tell(f"{subject}: {cause}")

    def clear(self, subject: str) -> None:
        if self._causes.pop(subject, None) is not None:
            self.tell(f"{subject}: in order again")

    def current(self) -> dict[str, str]:
        return self._causes.copy()
