"""The parameters of the paper's method, and the switches for our additions to it."""

import math
import runpy
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any

from alprs.core.arrays import Floats, Pixels
from alprs.core.errors import AlprsError
from alprs.locate.density import MIN_INLIERS, Window
from alprs.locate.matching import MAX_ROTATION_DEGREES

type Classifier = Callable[[list[Pixels]], Mapping[str, Floats]]
"""From cut characters (255 is ink) to a (characters, classes) table of costs per typeface."""

NOISE = 0.2
"""R3's threshold: a piece that violates a larger share of its transitions is no character."""
ADDITIONS = ("positions", "levelling", "typeface_rules")
"""The switches. Each is on by default, and each departs from the publication."""

_RANGES = {
    "tolerance": (0, 180),
    "bandwidth": (0.01, 20),
    "inliers": (1, 1000),
    "neighbours": (1, 20),
    "noise": (0, 1),
}
_WHOLE_NUMBERS = ("inliers", "neighbours")
_SWITCH_WORDS = {
    **dict.fromkeys(("on", "true", "yes", "1"), True),
    **dict.fromkeys(("off", "false", "no", "0"), False),
}


@dataclass(frozen=True)
class PaperSettings:
    """What `--set` changes, for `Recognizer("paper", settings=...)`.

    Args:
        tolerance: Step 3.1 drops a match that is turned by more degrees than this.
        bandwidth: The side of step 3.2's square window, in digit heights.
        inliers: How many votes of one template locate the plate; with fewer, step 4 runs.
        neighbours: How many photo keypoints step 2 matches to each template keypoint.
        noise: Rule R3 rejects a piece that violates a larger share of its transitions.
        positions: Whether a layout bars letters from digits' places, and the reverse.
        levelling: Whether a tilted row is turned level before it is cut.
        typeface_rules: Whether each face has its own rules, or one list is learned from all.
        classifier: A function to use in place of step 6, or its place as `FILE.py:FUNCTION`.

    >>> PaperSettings(tolerance=20, positions=False).changes
    {'tolerance': '20', 'positions': 'off'}
    >>> PaperSettings.parse(["tolerance=20"]) == PaperSettings(tolerance=20)
    True
    """

    tolerance: float = MAX_ROTATION_DEGREES
    bandwidth: float = 2 * Window.half_width
    inliers: int = MIN_INLIERS
    neighbours: int = 2
    noise: float = NOISE
    positions: bool = True
    levelling: bool = True
    typeface_rules: bool = True
    classifier: Classifier | str | None = None

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            value, whole = getattr(self, name), name in _WHOLE_NUMBERS
            is_number = isinstance(value, Integral if whole else Real)
            if isinstance(value, bool) or not is_number or not least <= getattr(self, name) <= most:
                kind = "a whole number" if whole else "a number"
                raise AlprsError(f"{name} must be {kind} from {least} to {most}, not {value!r}")
        for name in ADDITIONS:
            if not isinstance(value := getattr(self, name), bool):
                raise AlprsError(f"{name} must be on or off (True or False), not {value!r}")
        if not (callable(self.classifier) or isinstance(self.classifier, str | None)):
            raise AlprsError(f"classifier must be a function, not {self.classifier!r}")

    @classmethod
    def parse(cls, assignments: Iterable[str]) -> PaperSettings:
        """From texts of the form NAME=VALUE, as `--set` takes them."""
        names = [field.name for field in fields(cls)]
        values: dict[str, Any] = {}
        for assignment in assignments:
            name, equals, value = (part.strip() for part in assignment.partition("="))
            name = name.lower().replace("-", "_")
            if name not in names or not equals:
                raise AlprsError(
                    f"--set takes NAME=VALUE, not {assignment!r}; the names are {', '.join(names)}"
                )
            if name in values:
                raise AlprsError(f"--set gives {name} twice")
            values[name] = _parse_value(name, value)
        return cls(**values)

    @property
    def changes(self) -> dict[str, str]:
        """The values that differ from the defaults, written as `--set` takes them."""
        return {
            field.name: _written(value)
            for field in fields(self)
            if (value := getattr(self, field.name)) != field.default
        }

    def __str__(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in self.changes.items()) or "defaults"

    @property
    def window(self) -> Window:
        return Window(self.bandwidth / 2, self.bandwidth / 2)

    def load_classifier(self) -> Classifier | None:
        """The user's classifier, if there is one. A file that names it is run as a module."""
        if not isinstance(self.classifier, str):
            return self.classifier
        path, _, name = self.classifier.rpartition(":")
        if not path.endswith(".py"):
            raise AlprsError(f"classifier must be FILE.py:FUNCTION, not {self.classifier!r}")
        try:
            function: Classifier | None = runpy.run_path(path).get(name)
        except Exception as error:
            raise AlprsError(f"{path}: {type(error).__name__}: {error}") from error
        if not callable(function):
            raise AlprsError(f"{path}: it has no function named {name!r}")
        return function


def _parse_value(name: str, written: str) -> object:
    """A text that is no value of the right kind is passed on, for the range check to name."""
    if name in ADDITIONS:
        return _SWITCH_WORDS.get(written.lower(), written)
    if name not in _RANGES:
        return written
    try:
        number = float(written.replace(",", "."))
    except ValueError:
        return written
    return int(number) if math.isfinite(number) and number.is_integer() else number


def _written(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, Real):
        return f"{float(value):g}"
    return getattr(value, "__name__", str(value))
