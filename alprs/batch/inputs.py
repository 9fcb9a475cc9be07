"""From the command's arguments to photos and videos, each with its name in `-c` and `-o`."""
# Plain strings keep each path as it was typed, and os.path never raises on a closed folder.
# ruff: noqa: PTH100, PTH110, PTH112, PTH113, PTH118, PTH208

import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from alprs.core.errors import AlprsError, ImageError
from alprs.core.filenames import encodable
from alprs.core.photofiles import is_photo, read_encoded, read_stream
from alprs.outputs.pictures import is_own_picture
from alprs.video.sources import VIDEO_SUFFIXES, VideoSource, video_source

STDIN = "-"
_STDIN_NAME = "stdin"


@dataclass(frozen=True, slots=True)
class Input:
    source: str
    """As the user would type it, without any password."""
    name: str
    video: VideoSource | None = None
    encoded: bytes | None = field(default=None, repr=False)
    """A photo's content, for a worker that cannot open `source`."""
    error: str | None = None
    """Why it cannot be read, where that is known already."""

    def with_content(self) -> Input:
        if self.encoded is not None or self.error:
            return self
        try:
            if self.source == STDIN:
                return replace(self, encoded=read_stream(sys.stdin.buffer))
            return replace(self, encoded=read_encoded(self.source))
        except ImageError as error:
            return replace(self, error=str(error))


@dataclass
class Skipped:
    """The files in folders that are not inputs."""

    pictures: int = 0
    others: int = 0
    examples: list[str] = field(default_factory=list)

    def notices(self) -> Iterator[str]:
        if self.pictures:
            yield f"skipped {self.pictures} picture(s) that alprs drew"
        if self.others:
            examples = ", ".join(self.examples) + (", ..." * (self.others > len(self.examples)))
            yield f"skipped {self.others} file(s) that are neither photos nor videos: {examples}"


class Inputs:
    """Iterating walks the folders anew, in sorted order, one listing at a time.

    A file that is named outright or lies at the top of a named folder goes by its stem, if no
    other such file has that stem. Any other goes by its path from the folder that holds all inputs.
    """

    def __init__(self, arguments: Sequence[str]) -> None:
        if arguments.count(STDIN) > 1:
            raise AlprsError("standard input (-) can be read only once")
        if "" in arguments:
            raise AlprsError("an input's name is empty")
        self.skipped = Skipped()
        """As of the last walk that reached its end."""
        self.live: list[Input] = []
        self._arguments: list[str] = []
        for argument in arguments:
            if (video := video_source(argument)) and video.live:
                self.live.append(Input(video.name, encodable(video.name), video))
            else:
                self._arguments.append(argument)
        paths = {_absolute(argument) for argument in self._arguments if argument != STDIN}
        folders = {path for path in paths if os.path.isdir(path)}
        files = {path for path in paths - folders if path.parent not in folders}
        tops = [folder.parts for folder in folders | {file.parent for file in files}]
        self._base_length = len(os.path.commonprefix(tops))  # noqa: RUF071 (of parts, not letters)
        self._shared_stems = _shared_stems(self._top_names(files, folders))
        self._stdin = Input(STDIN, _STDIN_NAME).with_content() if STDIN in arguments else None

    def __iter__(self) -> Iterator[Input]:
        """All but the `live` sources."""
        skipped = Skipped()
        for argument in self._arguments:
            if argument == STDIN and self._stdin:
                yield self._stdin
            elif os.path.isdir(argument):
                yield from self._walk(argument, (), skipped)
            else:
                yield self._file(argument, at_top=True)
        self.skipped = skipped

    def _top_names(self, files: set[Path], folders: set[Path]) -> Iterator[str]:
        if STDIN in self._arguments:
            yield _STDIN_NAME
        yield from (file.name for file in files)
        for folder in folders:
            try:
                names = os.listdir(folder)
            except OSError:
                continue  # the walk reports it
            for name in names:
                if not os.path.isdir(folder / name) and _is_input(folder / name):
                    yield name

    def _walk(self, folder: str, ancestors: tuple[str, ...], skipped: Skipped) -> Iterator[Input]:
        real_folder = os.path.realpath(folder)
        if real_folder in ancestors:  # a link back up, to what is being read anyway
            return
        try:
            names = sorted(os.listdir(folder))
        except OSError as error:
            yield Input(folder, self._relative_path(folder), error=error.strerror)
            return
        for name in names:
            path = os.path.join(folder, name)
            if os.path.isdir(path):
                yield from self._walk(path, (*ancestors, real_folder), skipped)
            elif _is_input(Path(path)) and not _is_special(path):
                yield self._file(path, at_top=not ancestors)
            elif is_own_picture(Path(path)):
                skipped.pictures += 1
            else:
                skipped.others += 1
                skipped.examples = [*skipped.examples, name][:3]

    def _file(self, source: str, *, at_top: bool) -> Input:
        path = Path(source)
        if at_top and path.stem.casefold() not in self._shared_stems:
            name = encodable(path.stem)
        else:
            name = self._relative_path(source)
        return Input(source, name, video_source(source) if _is_video(path) else None)

    def _relative_path(self, source: str) -> str:
        parts = _absolute(source).parts[self._base_length :]
        # Inputs on two Windows drives have no common folder, and keep their drive letters.
        return encodable("/".join(part.removesuffix(":\\") for part in parts))


def _absolute(source: str) -> Path:
    # Not resolve(): a link goes by its own name.
    return Path(os.path.abspath(source))


def _is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES and not path.name.startswith("._")


def _is_special(path: str) -> bool:
    """A pipe or a device, on which a walk would wait for ever."""
    return not os.path.isfile(path) and os.path.exists(path)


def _is_input(path: Path) -> bool:
    return (_is_video(path) or is_photo(path)) and not is_own_picture(path)


def _shared_stems(file_names: Iterable[str]) -> frozenset[str]:
    """Letter case is ignored, as the file system that holds `-o` may ignore it."""
    uses: Counter[str] = Counter()
    for name in map(str.casefold, file_names):
        uses.update({name, Path(name).stem})  # a.jpg.png may not pass for a.jpg
    return frozenset(name for name, count in uses.items() if count > 1)
