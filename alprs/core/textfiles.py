"""Text and CSV files, as editors and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from alprs.core.errors import AlprsError

MAX_TEXT_BYTES = 256 << 20
DELIMITERS = ",;\t|"
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_SAMPLE_CHARACTERS = 100_000


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise AlprsError(f"{path}: larger than {MAX_TEXT_BYTES >> 20} MB")
        return decode_text(path.read_bytes(), path)
    except OSError as error:
        raise AlprsError(f"{path}: {error.strerror}") from None


def decode_text(content: bytes, path: Path) -> str:
    """From UTF-8, UTF-16 or Windows-1252. `path` is for the message."""
    import chardet  # here, since reading a photo needs none of it

    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    try:
        return content.decode(found["encoding"] or "")
    except LookupError, UnicodeError:
        raise AlprsError(f"{path}: not a text file; save it as UTF-8 text") from None


def find_delimiter(text: str, delimiters: str = DELIMITERS) -> str:
    """The one that the most lines hold outside quotes; the first, if none is used.

    `csv.Sniffer` gives up on rows of unequal length, which every file of results has.
    """
    unquoted = re.sub('"[^"]*"', "", text[:_SAMPLE_CHARACTERS])
    lines = unquoted.splitlines()
    return max(delimiters, key=lambda d: (sum(d in line for line in lines), unquoted.count(d)))


def csv_rows(text: str, path: Path, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the number of its first line. Cells are not trimmed."""
    # Strict, or a quote that is never closed would swallow the rest of the file.
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    number = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        cause = f'a cell that opens with " must end with one ({error})'
        raise AlprsError(f"{path}, line {number}: {cause}") from None
