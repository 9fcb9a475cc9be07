"""`alprs evaluate`."""

import io
import json
import os
import sys
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from alprs.cli.options import (
    MinConfidenceOption,
    RegionOption,
    RoiOption,
    SetOption,
    reader_settings,
)
from alprs.core.errors import AlprsError
from alprs.methods import DEFAULT_METHOD, METHODS
from alprs.outputs.terminal import Terminal, native_messages_dropped

if TYPE_CHECKING:
    from alprs.evaluation.results import Evaluation


class TableFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"
    LATEX = "latex"


def evaluate(
    datasets: Annotated[
        list[str],
        typer.Argument(
            metavar="DATASET...",
            help="A folder with a labels.csv, or SSIG-SegPlate, UFPR-ALPR, RodoSol-ALPR, the "
            "OpenALPR benchmarks or JavaANPR's photos, as they unpack. DATASET@REGION reads one "
            "set under a region of its own.",
        ),
    ],
    split: Annotated[
        str | None,
        typer.Option(metavar="NAME", show_default="test, if any", help="A split, or all."),
    ] = None,
    methods: Annotated[
        list[str] | None,
        typer.Option(
            "--method",
            metavar="|".join(METHODS),
            show_default=f"{DEFAULT_METHOD}, if no system is named",
            help="A method to score. May be repeated.",
        ),
    ] = None,
    models: Annotated[
        list[Path] | None,
        typer.Option("--model", metavar="DIR", help="A model folder to score. May be repeated."),
    ] = None,
    predictions: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE.csv|FILE.jsonl", help="Another system's results. May be repeated."
        ),
    ] = None,
    ablation: Annotated[
        bool, typer.Option("--ablation", help="Print what each parameter of paper is worth.")
    ] = False,
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN",
            help="Add a table by a column of the labels, or by width. May be repeated.",
        ),
    ] = None,
    fold_zero: Annotated[bool, typer.Option("--fold-zero", help="Count O as 0.")] = False,
    output_format: Annotated[
        TableFormat, typer.Option("--format", case_sensitive=False, help="What is printed.")
    ] = TableFormat.TEXT,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="Write a page with curves and failures."),
    ] = None,
    details: Annotated[
        Path | None,
        typer.Option(metavar="FILE.csv", help="Write a row for each plate and each other reading."),
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", show_default="every core", help="Worker processes."),
    ] = None,
    region: RegionOption = None,
    min_confidence: MinConfidenceOption = None,
    roi: RoiOption = None,
    assignments: SetOption = None,
) -> None:
    """Score methods, and other systems' results, against labelled photos."""
    if report and (report.suffix.lower() not in (".html", ".htm") or report.is_dir()):
        raise AlprsError(f"--report writes a page, so it needs a file ending in .html: {report}")
    if details and (details.suffix.lower() != ".csv" or details.is_dir()):
        raise AlprsError(f"--details writes a table, so it needs a file ending in .csv: {details}")
    if ablation and (predictions or by or report):
        raise AlprsError("--ablation prints one table; it takes no --predictions, --by or --report")
    # Before NumPy loads, or BLAS starts a thread for every core.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    settings = reader_settings(None, region, None, min_confidence, roi, assignments)
    from alprs.cli.evaluation_job import Systems, load_sets, prepare_job
    from alprs.evaluation.details import check_replaceable, details_csv
    from alprs.evaluation.groups import check_column
    from alprs.evaluation.report import render_report
    from alprs.pages import check_writable, write_page

    sets, columns = load_sets(datasets, split), list(dict.fromkeys(by or ()))
    for column in columns:
        check_column([sample for dataset, _ in sets for sample in dataset.samples], column)
    named = [method.lower() for method in methods or ()]
    systems = Systems(settings, named, models or (), predictions or (), ablation)
    with native_messages_dropped():
        job = prepare_job(sets, systems, Terminal())
        if details:
            check_replaceable(details)
        for path in filter(None, (report, details)):
            check_writable(path)
        evaluation, has_failed = job.run(jobs, fold_zero)
        try:
            _print(evaluation, output_format, columns, ablation)
        finally:  # a closed pipe must not cost the files
            if details:
                write_page(details, details_csv(evaluation.sets, columns))
            if report:
                write_page(report, render_report(evaluation, columns))
    if has_failed:
        raise typer.Exit(1)


def _print(
    evaluation: Evaluation, output_format: TableFormat, by: Sequence[str], ablation: bool
) -> None:
    from alprs.evaluation.records import as_records
    from alprs.evaluation.summary import summarise

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    if output_format is TableFormat.JSON:
        print(*map(json.dumps, as_records(evaluation, by)), sep="\n", flush=True)
        return
    if ablation:
        from alprs.evaluation.ablation import summarise_ablation

        summary = summarise_ablation(evaluation)
    else:
        summary = summarise(evaluation, by)
    write = {TableFormat.MARKDOWN: summary.as_markdown, TableFormat.LATEX: summary.as_latex}
    print(write.get(output_format, summary.as_text)(), flush=True)
