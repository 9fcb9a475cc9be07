"""The options that every command which reads plates shares."""

from pathlib import Path
from typing import Annotated

import typer

from alprs.core.errors import AlprsError
from alprs.core.results import Box
from alprs.methods import DEFAULT_METHOD, DEFAULT_REGIONS, METHODS
from alprs.recognition.settings import ReaderSettings

MethodOption = Annotated[
    str | None,
    typer.Option(
        "--method",
        metavar="|".join(METHODS),
        parser=str.lower,
        help="How plates are read.",
        show_default=f"the model's, else {DEFAULT_METHOD}",
    ),
]
RegionOption = Annotated[
    list[str] | None,
    typer.Option(
        "--region",
        metavar="auto|eu|CODE|FILE.toml",
        help="The plates to expect, from `alprs regions`. Repeat it or use commas to combine.",
        show_default=", ".join(f"{code} for {name}" for name, code in DEFAULT_REGIONS.items()),
    ),
]
ModelOption = Annotated[
    Path | None,
    typer.Option("--model", metavar="DIR", help="A model folder written by `alprs train`."),
]
MinConfidenceOption = Annotated[
    float | None,
    typer.Option(
        "--min-confidence",
        metavar="P",
        help="Report only plates at or above this confidence, from 0 to 1.",
        show_default="the method's own",
    ),
]
RoiOption = Annotated[
    str | None,
    typer.Option("--roi", metavar="X,Y,W,H", help="Search only this part, in pixels."),
]
SetOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="NAME=VALUE",
        help="With --method paper: tolerance, bandwidth, inliers, neighbours or noise; positions, "
        "levelling or typeface_rules (on or off); classifier. May be repeated.",
    ),
]


def reader_settings(
    method: str | None,
    region: list[str] | None,
    model: Path | None,
    min_confidence: float | None,
    roi: str | None,
    assignments: list[str] | None = None,
) -> ReaderSettings:
    """The values of the options above; `build()` on the result gives the Recognizer."""
    try:
        box = None if roi is None else Box(*map(int, roi.split(",")))
    except TypeError, ValueError:
        raise AlprsError(f"--roi expects four whole numbers X,Y,W,H, not {roi!r}") from None
    paper = None
    if assignments:
        from alprs.methods.paper import PaperSettings

        paper = PaperSettings.parse(assignments)
    return ReaderSettings(
        method, tuple(region) if region else None, model, min_confidence, box, paper
    )
