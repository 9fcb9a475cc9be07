"""Progress of the long steps of training, on standard error."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.progress import track


def counted[T](items: Sequence[T], description: str) -> Iterable[T]:
    console = Console(stderr=True)
    return track(
        items, description, console=console, transient=True, disable=not console.is_terminal
    )
