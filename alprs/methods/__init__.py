"""A method takes pixels and returns plates. Nothing outside this folder needs its name."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from alprs.core.errors import AlprsError

if TYPE_CHECKING:
    from alprs.core.arrays import Pixels
    from alprs.core.results import Plate
    from alprs.layouts import Region
    from alprs.methods.paper import PaperSettings
    from alprs.timing import StageClock

METHODS = ("fast", "paper", "deep")
DEFAULT_METHOD = "fast"
DEFAULT_REGIONS = {"fast": "auto", "paper": "br", "deep": "br"}


class Findings(Protocol):
    """The values that a method's stages found in one image; `explain` draws them."""

    @property
    def plates(self) -> tuple[Plate, ...]:
        """Every reading, each plate once, whatever its confidence."""


class Method(Protocol):
    """Keeps nothing between calls, so threads may share it."""

    @property
    def needs_colour(self) -> bool:
        """Whether `read` takes BGR pixels rather than grey ones."""

    @property
    def default_min_confidence(self) -> float:
        """Readings below this are not reported unless the user asks."""

    def read(self, pixels: Pixels, clock: StageClock) -> Findings: ...


def check_method(name: str) -> str:
    if name not in METHODS:
        raise AlprsError(f"unknown method {name!r}; the methods are {', '.join(METHODS)}")
    return name


def default_region(method: str) -> str:
    """The region that a method reads when none is given."""
    return DEFAULT_REGIONS[check_method(method)]


def load_method(
    name: str, region: Region, model: Path | None, settings: PaperSettings | None = None
) -> Method:
    """Call `load(region, model)` of the method's module; None stands for the shipped model."""
    if settings is not None and check_method(name) != "paper":
        raise AlprsError(f"--set and settings are for the method paper, not {name}")
    load = import_module(f"alprs.methods.{check_method(name)}").load
    method: Method = load(region, model) if settings is None else load(region, model, settings)
    return method
