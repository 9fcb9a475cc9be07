"""The sets that keep a `.txt` beside each image: SSIG, UFPR, RodoSol and OpenALPR's."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from alprs.core.filenames import folded
from alprs.core.results import Box
from alprs.datasets.fields import (
    at_line,
    is_usual_split,
    numbered_lines,
    parse_box,
    parse_corners,
    parse_text,
    split_name,
)
from alprs.datasets.files import name_below
from alprs.datasets.samples import DatasetError, LabelledPlate, Sample

SSIG, UFPR, RODOSOL, OPENALPR = "SSIG-SegPlate", "UFPR-ALPR", "RodoSol-ALPR", "OpenALPR benchmark"
SPLIT_FILE = "split.txt"
_IMAGE_SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp"}
_NOT_LABELS = re.compile(r"readme|licen[cs]e|split|cmakelists", re.IGNORECASE)
_DESCRIPTIONS = ("camera", "type", "make", "model", "year", "layout")
_LAYOUTS = {"Brazilian": r"[A-Z]{3}\d{4}", "Mercosur": r"[A-Z]{3}\d[A-Z]\d\d"}
"""By RodoSol's names. The other sets do not state the layout, but the text shows it."""
_OPENALPR_LINE = re.compile(r"[^\t:]+\.(?:jpe?g|png)\s+(-?\d.*)", re.IGNORECASE)

type Lines = list[tuple[int, str]]


def read_sidecars(root: Path, files: list[Path]) -> tuple[str, list[Sample]]:
    """The format's name and the samples; no samples if no file is in one of these formats."""
    images = {
        file.with_suffix(""): file for file in files if file.suffix.lower() in _IMAGE_SUFFIXES
    }
    root_name = root.resolve().name
    formats: Counter[str] = Counter()
    samples, unlabelled = [], []
    for path in files:
        if path.suffix.lower() != ".txt":
            continue
        image = images.get(path.with_suffix(""))
        if image is None and _NOT_LABELS.match(path.name):
            continue
        name, plates = _read_annotation(path)
        if not plates:
            unlabelled += [path] if image else []
            continue
        formats[name] += 1
        image = image or path.with_suffix(".png" if name in (SSIG, UFPR) else ".jpg")
        samples.append(_placed(Sample(image, name_below(root, image), plates), name, root_name))
    if samples and unlabelled:
        raise DatasetError(f"{unlabelled[0]}, line 1: no line gives the plate's text")
    if RODOSOL in formats and (listed_splits := _read_split_file(root, files)):
        samples = [replace(s, split=listed_splits.get(folded(s.path.stem))) for s in samples]
    return " and ".join(formats), samples


def _placed(sample: Sample, format_name: str, root_name: str) -> Sample:
    """With the split and track that the sample's folders stand for."""
    folder = Path(sample.name).parent
    split = next(filter(is_usual_split, reversed((root_name, *folder.parts))), None)
    if format_name == OPENALPR:  # its folders are regions
        split = split or folder.name
    # A frame is named after its track: Track6[11].png, track0001[01].png.
    in_track = "[" in sample.path.stem or folder.name.lower().startswith("track")
    track = (
        folder / sample.path.stem.partition("[")[0] if "[" in sample.name else folder
    ).as_posix()
    return replace(
        sample,
        split=split_name(split) if split else None,
        track=track if in_track and format_name in (SSIG, UFPR) else None,
    )


def _read_split_file(root: Path, files: list[Path]) -> dict[str, str]:
    """RodoSol's split by image stem. The root may be one of its folders, images/cars-br."""
    above = [folder / SPLIT_FILE for folder in root.resolve().parents[:2]]
    above = [path for path in above if root.resolve().is_relative_to(path.parent / "images")]
    below = [file for file in files if file.name.lower() == SPLIT_FILE]
    splits = {}
    for path in below or filter(Path.is_file, above):
        for number, line in numbered_lines(path):
            cells = [cell for part in re.split("[;,\t]", line) if (cell := part.strip(' "'))]
            with at_line(path, number):
                if len(cells) == 2 and is_usual_split(cells[1]):
                    splits[Path(folded(cells[0])).stem] = split_name(cells[1])
                elif cells:
                    raise ValueError(
                        f"expected IMAGE;training, validation or testing, not {line[:60]!r}"
                    )
    return splits


def _read_annotation(path: Path) -> tuple[str, tuple[LabelledPlate, ...]]:
    lines = list(numbered_lines(path))
    if any(_OPENALPR_LINE.fullmatch(line) for _, line in lines):
        return OPENALPR, tuple(_parse_openalpr(path, number, line) for number, line in lines)
    return _parse_keys(path, lines)


def _parse_openalpr(path: Path, number: int, line: str) -> LabelledPlate:
    with at_line(path, number):
        match = _OPENALPR_LINE.fullmatch(line)
        cells = match[1].split(maxsplit=4) if match else []
        if len(cells) != 5:
            raise ValueError(f"expected IMAGE X Y W H TEXT, not {line[:60]!r}")
        return LabelledPlate(parse_text(cells[4]), parse_box(cells[:4]))


def _parse_keys(path: Path, lines: Lines) -> tuple[str, tuple[LabelledPlate, ...]]:
    """`key: value` lines, of which those with unknown keys are skipped."""
    name, text, box = UFPR, "", None
    characters: dict[int, Box] = {}
    columns: dict[str, str] = {}
    last_character_line = 0
    for number, line in lines:
        key, colon, value = (part.strip() for part in line.lower().partition(":"))
        if not colon:
            continue
        if key in _DESCRIPTIONS:
            columns[key] = line.partition(":")[2].strip()
        with at_line(path, number):
            if key in ("text", "plate"):
                if text:
                    raise ValueError("a second plate; this format has one for each image")
                name, text = SSIG if key == "text" else name, parse_text(value)
            elif key == "layout":
                name = RODOSOL
            elif key == "position_plate":
                box = parse_box(value.split())
            elif key == "corners":
                box = parse_corners(value)
            elif match := re.fullmatch(r"char ?(\d{1,2})", key):
                characters[int(match[1])] = parse_box(value.split())
                last_character_line = number
    if not text:
        return name, ()
    if characters and len(characters) != len(text):
        raise DatasetError(
            f"{path}, line {last_character_line}: {len(characters)} character boxes for {text}"
        )
    for layout, pattern in _LAYOUTS.items():
        if re.fullmatch(pattern, text):
            columns.setdefault("layout", layout)
    character_boxes = tuple(characters[key] for key in sorted(characters))
    return name, (LabelledPlate(text, box, character_boxes, columns),)
