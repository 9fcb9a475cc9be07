"""The plain format: a `labels.csv` with one row per plate."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from alprs.datasets.fields import at_line, parse_box, parse_text, read_text, split_name
from alprs.datasets.files import FileFinder, name_below
from alprs.datasets.samples import DatasetError, LabelledPlate, Sample

FILE_NAME = "labels.csv"
BOX_COLUMNS = ("x", "y", "w", "h")
COLUMNS = ("image", "text", *BOX_COLUMNS, "track", "split")
_OTHER_NAMES = {"width": "w", "height": "h"}
_DELIMITERS = ",;\t|"
_MAX_LINES_ABOVE_HEADER = 50


def read_labels_csv(path: Path) -> list[Sample]:
    finder = FileFinder(path.parent)
    samples: dict[Path, Sample] = {}
    plates: dict[Path, dict[LabelledPlate, None]] = {}
    for number, row in _rows(path):
        with at_line(path, number):
            if not row["image"] or not row["image"].isprintable():
                raise ValueError(f"{row['image'][:40]!r} is not the name of an image")
            image = finder.find(row["image"])
            track, split = row.get("track") or None, split_name(row.get("split", "")) or None
            sample = Sample(image, name_below(path.parent, image), (), track, split)
            if samples.setdefault(image, sample) != sample:
                raise ValueError(f"an earlier row gives {sample.name} another track or split")
            plates.setdefault(image, {}).update(dict.fromkeys(_parse_plate(row)))
    return [replace(sample, plates=tuple(plates[image])) for image, sample in samples.items()]


def write_labels_csv(folder: Path, samples: Iterable[Sample]) -> None:
    with (folder / FILE_NAME).open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("image", "text", *BOX_COLUMNS))
        for sample in samples:
            for plate in sample.plates or (LabelledPlate(""),):
                writer.writerow((sample.name, plate.text, *(plate.box or ("",) * 4)))


def _parse_plate(row: dict[str, str]) -> list[LabelledPlate]:
    numbers = [row[column] for column in BOX_COLUMNS if row.get(column)]
    if not row["text"]:
        if numbers:
            raise ValueError(f"{row['image'][:40]!r} has a box but no text")
        return []
    return [LabelledPlate(parse_text(row["text"]), parse_box(numbers) if numbers else None)]


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row below the header that holds something, by column, with its line number."""
    lines = io.StringIO(read_text(path), newline="").readlines()
    header_number, delimiter, header = _find_header(path, lines)
    reader = csv.reader(lines[header_number:], delimiter=delimiter, skipinitialspace=True)
    number = header_number + 1
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            if any(cells) and _column_names(cells) != header:
                with at_line(path, number):
                    row = _by_column(header, cells)
                if any(row.values()):
                    yield number, row
            number = header_number + reader.line_num + 1
    except csv.Error as error:
        raise DatasetError(f"{path}, line {number}: {error}") from None


def _by_column(header: list[str], cells: list[str]) -> dict[str, str]:
    if any(cells[len(header) :]):
        raise ValueError(f"{len(cells)} cells, but the header has {len(header)}")
    if len(cells) <= header.index("text"):
        raise ValueError(f"{cells[0][:40]!r} has no text cell; an empty one means no plate")
    padded = cells + [""] * len(header)
    return {column: cell for column, cell in zip(header, padded, strict=False) if column in COLUMNS}


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, delimiter and column names; a title may stand above it."""
    for number, line in enumerate(islice(lines, _MAX_LINES_ABOVE_HEADER), 1):
        for delimiter in _DELIMITERS:
            header = _column_names(line.split(delimiter))
            if {"image", "text"} <= set(header):
                if twice := [column for column in COLUMNS if header.count(column) > 1]:
                    raise DatasetError(f"{path}, line {number}: two columns are named {twice[0]}")
                return number, delimiter, header
    raise DatasetError(f"{path}, line 1: no header that names the columns image and text")


def _column_names(cells: list[str]) -> list[str]:
    names = (cell.strip().strip('"').strip().lower() for cell in cells)
    return [_OTHER_NAMES.get(name, name) for name in names]
