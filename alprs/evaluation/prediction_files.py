"""The two kinds of predictions file, JSON Lines and CSV, as entries that each name an image."""

import io
import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from alprs.core.platetext import bare_text
from alprs.core.results import Box
from alprs.core.textfiles import csv_rows, find_delimiter
from alprs.datasets.fields import MAX_TEXT_LENGTH, at_line, check_no_rows_inside, column_name
from alprs.evaluation.foreign import Prediction, parse_prediction
from alprs.outputs.rows import unguard_formula

_IMAGE_KEYS = ("source", "image", "file", "filename", "file_name", "image_name", "path", "name")
_PLATE_COLUMN = re.compile(r"(text|plate|reading|prediction)_?\d*")
_NUMBER_COLUMNS = ("confidence", *Box._fields)
_FRACTION = re.compile(r"\d{0,2}[.,]\d+%?|\d+%")
_SHORTEST_PLATE = 4
_HEADER_ADVICE = (
    "a row holds a name and plates alone, unless a header such as image,text,note names the columns"
)

type _Rows = Sequence[tuple[int, list[str]]]


@dataclass(frozen=True)
class Entry:
    line: int
    name: str
    predictions: Sequence[Prediction]
    error: str | None = None


def json_entries(text: str, path: Path) -> Iterator[Entry]:
    """A line holds an image with its "plates", or with the keys of one plate."""
    for number, line in enumerate(io.StringIO(text, newline=""), 1):
        if line.strip():
            with at_line(path, number):
                try:
                    record = json.loads(line)
                except ValueError, RecursionError:
                    record = None
                if not isinstance(record, dict):
                    raise ValueError("not JSON Lines, in which each line is one whole JSON object")
                entry = _json_entry(number, record)
            yield entry


def _json_entry(number: int, record: Mapping[str, Any]) -> Entry:
    name = next((record[key] for key in _IMAGE_KEYS if key in record), None)
    if not isinstance(name, str):
        raise ValueError('no "source" names the image')
    if record.get("data_type") == "alpr_results":
        plates = _from_openalpr(record)
    else:
        plates = record.get("plates", [record] if "text" in record else None)
    error = str(record["error"]) if record.get("error") and not plates else None
    if not isinstance(plates, list) and not error:
        raise ValueError('no list of "plates"; write [] for an image without any')
    return Entry(number, name, [parse_prediction(plate) for plate in plates or ()], error)


def _from_openalpr(record: Mapping[str, Any]) -> list[dict[str, Any]]:
    try:
        return [
            {
                "text": result["plate"],
                "confidence": result["confidence"] / 100,
                "box": Box.around((point["x"], point["y"]) for point in result["coordinates"]),
            }
            for result in record["results"]
        ]
    except KeyError, TypeError, OverflowError:
        raise ValueError(
            "each of OpenALPR's results needs plate, confidence, coordinates"
        ) from None


def csv_entries(
    text: str, path: Path, is_image: Callable[[str], bool], labels: Collection[str]
) -> Iterator[Entry]:
    """The rows of `alprs recognize -c`, or a table whose header says what each column holds."""
    delimiter = find_delimiter(text, ",;\t")
    rows = list(csv_rows(text, path, delimiter))
    for number, cells in rows:
        with at_line(path, number):
            check_no_rows_inside(cells, delimiter, is_image)
    for place, (_, cells) in enumerate(rows):
        if is_image(unguard_formula(cells[0])):
            break
        header = [column_name(cell) for cell in cells]
        if set(header) & set(_IMAGE_KEYS) and any(map(_PLATE_COLUMN.fullmatch, header)):
            yield from _by_header(header, rows[place + 1 :], path)
            return
    known = [(number, cells) for number, cells in rows if is_image(unguard_formula(cells[0]))]
    _check_only_plates(known, labels, path)
    for number, (name, *plates) in rows:
        texts = plates if is_image(unguard_formula(name)) else []
        yield Entry(number, unguard_formula(name), [parse_prediction(t.strip()) for t in texts])


def _by_header(header: list[str], rows: _Rows, path: Path) -> Iterator[Entry]:
    name_place = header.index(next(key for key in _IMAGE_KEYS if key in header))
    plate_places = [place for place, name in enumerate(header) if _PLATE_COLUMN.fullmatch(name)]
    for number, cells in rows:
        cells = [cell.strip() for cell in cells] + [""] * (len(header) - len(cells))
        if list(map(column_name, cells)) == header:  # files that were joined repeat it
            continue
        with at_line(path, number):
            # Under "image,plate", a row of `-c` may go on with more plates.
            surplus = cells[len(header) :]
            if any(surplus) and plate_places[-1] != len(header) - 1:
                raise ValueError(f"{len(cells)} cells, but the header has {len(header)}")
            for cell in filter(None, surplus):
                if _is_no_plate(cell) or not _mixes_letters_and_digits(cell):
                    raise ValueError(f"the header names no column for {cell[:40]!r}")
            texts = filter(None, [cells[place] for place in plate_places] + surplus)
            more = (
                _numbers(dict(zip(header, cells, strict=False))) if len(plate_places) == 1 else {}
            )
            predictions = [parse_prediction({"text": text, **more}) for text in texts]
        yield Entry(number, unguard_formula(cells[name_place]), predictions)


def _numbers(row: Mapping[str, str]) -> dict[str, object]:
    """The confidence and the box, where the row has them."""
    numbers = {}
    for key in filter(row.get, _NUMBER_COLUMNS):
        try:
            numbers[key] = float(row[key].replace(",", "."))
        except ValueError:
            raise ValueError(f"{key} must be a number, not {row[key][:40]!r}") from None
    confidence = numbers.pop("confidence", None)
    return {"confidence": confidence, "box": numbers or None}


def _check_only_plates(rows: _Rows, labels: Collection[str], path: Path) -> None:
    """Without a header, a column of notes or numbers would pass for more plates."""
    columns: dict[int, list[tuple[int, str]]] = {}
    for number, cells in rows:
        for place, cell in enumerate(cell.strip() for cell in cells[1:]):
            if cell:
                columns.setdefault(place, []).append((number, cell))
                if _is_no_plate(cell):
                    with at_line(path, number):
                        raise ValueError(f"{cell[:40]} is no plate; {_HEADER_ADVICE}")
    if len(columns) < 2:
        return
    right = {place: sum(bare_text(c) in labels for _, c in columns[place]) for place in columns}
    surest = max(sorted(columns), key=right.__getitem__)
    for place, column in sorted(columns.items()):
        cells, plates = ([cell for _, cell in columns[which]] for which in (place, surest))
        if place != surest and not right[place] and _is_other_text(cells, plates):
            with at_line(path, column[0][0]):
                raise ValueError(
                    f"column {place + 2} ({cells[0][:40]}) does not look like plates; "
                    + _HEADER_ADVICE
                )


def _is_other_text(cells: Sequence[str], plates: Sequence[str]) -> bool:
    """Whether a column in which no label occurs differs from the column of `plates`."""
    is_in_every_row = len(cells) >= max(len(plates), 2)
    has_other_case = any(c != c.upper() for c in cells) and all(p == p.upper() for p in plates)
    has_only_words_or_numbers = not any(map(_mixes_letters_and_digits, cells)) and (
        len(cells) > 1 or len(cells) >= len(plates) or len(bare_text(cells[0])) < _SHORTEST_PLATE
    )
    return is_in_every_row or has_other_case or has_only_words_or_numbers


def _is_no_plate(cell: str) -> bool:
    return bool(_FRACTION.fullmatch(cell)) or len(bare_text(cell)) > MAX_TEXT_LENGTH


def _mixes_letters_and_digits(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and any(map(str.isdigit, cell))
