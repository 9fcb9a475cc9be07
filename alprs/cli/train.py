"""`alprs train`."""

import re
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from alprs.batch.interrupts import EXIT_INTERRUPTED
from alprs.cli.destination import Destination
from alprs.cli.options import RegionOption
from alprs.core.errors import AlprsError
from alprs.methods import DEFAULT_METHOD, METHODS, check_method, default_region
from alprs.methods.deep.recipe import Recipe
from alprs.outputs.terminal import Terminal, native_messages_dropped

if TYPE_CHECKING:
    from alprs.datasets import Sample
    from alprs.layouts import Region


def _own(method: str, metavar: str, description: str, default: object = None) -> Any:
    """An option of one method."""
    return typer.Option(
        metavar=metavar,
        help=description,
        show_default=False if default is None else str(default),
        rich_help_panel=f"With --method {method}",
    )


def train(
    out: Annotated[
        Path, typer.Option("-o", "--output", metavar="DIR", help="The model folder to write.")
    ],
    datasets: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="DATASET",
            help="Labelled photos, as `alprs evaluate` takes them. A set with splits gives its "
            "training split. Without any, the shipped model is built again.",
        ),
    ] = None,
    method: Annotated[
        str,
        typer.Option(metavar="|".join(METHODS), parser=str.lower, help="The method to train."),
    ] = DEFAULT_METHOD,
    region: RegionOption = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the model or unfinished run in DIR.")
    ] = False,
    grid: Annotated[
        str | None, _own("paper", "ROWSxCOLUMNS", "The classifier's grid.", "65x60")
    ] = None,
    transition_length: Annotated[
        int | None, _own("paper", "2|3", "Pixels in a transition.", 2)
    ] = None,
    width: Annotated[
        float | None, _own("deep", "FACTOR", "Share of the paper's filters.", Recipe.width)
    ] = None,
    steps: Annotated[int | None, _own("deep", "N", "Steps per network.", Recipe.steps)] = None,
    batch_size: Annotated[
        int | None, _own("deep", "N", "Scenes per step (plates: 4 times).", Recipe.batch_size)
    ] = None,
    frontal_views: Annotated[
        Path | None, _own("deep", "FILE.csv", "A few vehicle fronts' boxes, to fit alpha on.")
    ] = None,
    detector_weights: Annotated[
        Path | None, _own("deep", "FILE", "Darknet weights to start FV/LPD-NET from.")
    ] = None,
    reader_weights: Annotated[
        Path | None,
        _own("deep", "FILE", "The same for LPS/CR-NET. Without DATASET, both are imported."),
    ] = None,
    resume: Annotated[
        bool,
        typer.Option(
            "--resume", help="Go on from DIR's checkpoints.", rich_help_panel="With --method deep"
        ),
    ] = False,
) -> None:
    """Train a model for --model: adapt it to your photos, or build it again."""
    paper = _given(grid=grid, transition_length=transition_length)
    deep = _given(
        width=width,
        steps=steps,
        batch_size=batch_size,
        frontal_views=frontal_views,
        detector_weights=detector_weights,
        reader_weights=reader_weights,
    )
    check_method(method)
    for owner, names in (("paper", [*paper]), ("deep", [*deep, *["resume"] * resume])):
        if names and owner != method:
            raise AlprsError(f"{_flag(names[0])} goes with --method {owner}")
    if grid is not None:
        paper["grid"] = _parse_grid(grid)
    recipe = Recipe(**deep)
    if method == "deep":
        _check_deep(deep, has_photos=bool(datasets))

    from alprs.layouts import load_region

    layouts = load_region(region or default_region(method))
    terminal = Terminal()
    samples = [sample for path in datasets or () for sample in _training_samples(path, terminal)]
    destination = Destination(out)
    try:
        with (
            destination.staged(overwrite=overwrite, resume=resume) as folder,
            native_messages_dropped(),
        ):
            if method == "deep":
                _train_deep(samples, layouts, folder, recipe, destination, terminal)
            elif method == "paper":
                from alprs.training import fit_paper

                fit_paper.train(samples, layouts, folder, **paper)
            else:
                from alprs.training import fit_fast

                fit_fast.train(samples, layouts, folder)
    except KeyboardInterrupt:
        terminal.notice("interrupted" + ("; add --resume to go on" * destination.is_resumable))
        raise typer.Exit(EXIT_INTERRUPTED) from None
    except OSError as error:
        raise AlprsError(f"{error.filename or out}: {error.strerror or error}") from None
    terminal.notice(f"wrote the {method} model; use it with --model {out}")


def _given(**options: object) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _parse_grid(written: str) -> tuple[int, int]:
    if sides := re.fullmatch(r"\s*(\d{1,9})\s*[xX×,]\s*(\d{1,9})\s*", written):
        return int(sides[1]), int(sides[2])
    raise AlprsError(f"--grid expects ROWSxCOLUMNS, such as 50x30, not {written!r}")


def _training_samples(path: Path, terminal: Terminal) -> tuple[Sample, ...]:
    from alprs.datasets import load_dataset

    dataset = load_dataset(path, default_split="train")
    if dataset.split:
        terminal.notice(f"{path}: taking the {len(dataset.samples)} photos of its training split")
    elif splits := sorted({sample.split for sample in dataset.samples if sample.split}):
        # Training on the test photos would spoil every later score without a sign.
        raise AlprsError(f"{path}: has no training split, only {', '.join(splits)}")
    return dataset.samples


def _check_deep(options: dict[str, Any], *, has_photos: bool) -> None:
    weights = {"detector_weights", "reader_weights"}
    if not has_photos and not weights <= options.keys():
        raise AlprsError(
            "the method deep needs a DATASET to train on, or both --detector-weights and"
            " --reader-weights to import"
        )
    if not has_photos and (unused := sorted(options.keys() - weights)):
        raise AlprsError(f"{_flag(unused[0])} is for training, which needs a DATASET")
    for package in ("torch", "onnx") if has_photos else ("onnx",):
        if find_spec(package) is None:
            raise AlprsError(
                f'{package} is missing; install the extra deep: pip install ".[deep]" in a checkout'
            )


def _train_deep(
    samples: list[Sample],
    region: Region,
    folder: Path,
    recipe: Recipe,
    destination: Destination,
    terminal: Terminal,
) -> None:
    if recipe.detector_weights and recipe.reader_weights and not samples:
        from alprs.methods.deep.darknet import import_model

        import_model(recipe.detector_weights, recipe.reader_weights, folder)
    else:
        from alprs.training.fit_deep import run

        run.train(samples, region, folder, recipe, destination.checkpoint_folder, terminal)
