"""Finding a data set's files."""

import os
import unicodedata
from pathlib import Path


def list_files(root: Path) -> list[Path]:
    """All files below `root`, in order, without the hidden ones that archivers leave."""
    found: list[Path] = []
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__")))
        found += (Path(folder, name) for name in sorted(names) if not name.startswith("."))
    return found


def folded(name: str) -> str:
    """A file name as Windows and macOS compare it."""
    return unicodedata.normalize("NFC", name).casefold().replace("\\", "/")


class FileFinder:
    """Finds the file that a label names, also in another letter case or without its extension."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._listings: dict[Path, dict[str, list[Path]]] = {}

    def find(self, written: str) -> Path:
        """The file, or the path as written if no single file fits."""
        relative = Path(written.replace("\\", "/"))
        path = self._root
        if os.path.exists(path / relative):  # noqa: PTH110 (Path.exists raises on a long name)
            return path / relative
        for part in relative.parts:
            matches = self._listing(path).get(folded(part), [])
            path = matches[0] if len(matches) == 1 else path / part
        return path

    def _listing(self, folder: Path) -> dict[str, list[Path]]:
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            _, subfolders, names = next(os.walk(folder), ("", [], []))
            for path in (folder / name for name in subfolders + names):
                for key in {folded(path.name), folded(path.stem)}:
                    listing.setdefault(key, []).append(path)
        return self._listings[folder]


def name_below(root: Path, path: Path) -> str:
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
