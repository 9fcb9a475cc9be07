"""Regions by name: the built-in countries, their groups, and combinations with users' files."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from alprs.core.errors import LayoutError
from alprs.layouts.files import read_layout_file
from alprs.layouts.layout import Layout, Region
from alprs.resources import TEMPLATES

type RegionSpec = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
"""A name, a layout file's path, several of them between commas, or a sequence of those."""

_FOLDER = TEMPLATES / "layouts"
_GROUPS: dict[str | Path, Region] = {
    "auto": Region("auto", (), True, "Any plate, with Brazil favoured"),
    "eu": Region("eu", (), True, "Any plate, with Europe favoured"),
}
_ALIASES = {"uk": "gb"}
_EU_MEMBERS = "at be bg cy cz de dk ee es fi fr gr hr hu ie it lt lu lv mt nl pl pt ro se si sk"
_EUROPE = {*_EU_MEMBERS.split(), "ch", "gb", "no", "tr"}
_BRAZIL_SHARE = 0.4
"""Of `auto`."""
_FLEET_WEIGHTS = {
    12: "us",
    6: "in",
    4: "de es fr gb it mx vn",
    2.5: "ar au ca co pl tr",
    0.5: "bo ee hr lt lv si uy",
    0.25: "cy gy lu mt sr",
}
"""In `auto`, by the size of their fleets. The other countries weigh 1."""
_FREE_LAYOUT = Layout("free", "AAAAAA?A?A?", free_spacing=True, text_offset_x=20, weight=0.1)


def builtin_regions() -> list[str]:
    """The two groups, then each country's code."""
    return [*(group.name for group in _GROUPS.values()), *_countries()]


def load_region(region: RegionSpec) -> Region:
    """The layouts of built-in regions and of layout files, together.

    Each region that `region` names gets the same share of the weights, which sum to 1.

    >>> load_region("BR").layouts[0].country
    'br'
    >>> load_region(["sk", "cz"]) == load_region("sk, cz")
    True
    """
    given = [region] if isinstance(region, str | os.PathLike) else region
    sources = dict.fromkeys(_source(part) for item in given for part in _split(os.fspath(item)))
    if not sources:
        raise LayoutError("no region is given; `alprs regions` lists the built-in ones")
    shares: dict[str | Path, float] = defaultdict(float)
    for source in sources:
        members = _members(source)
        for member, weight in members.items():
            shares[member] += weight / sum(members.values()) / len(sources)
    files = {member: _read(member) for member in shares}
    layouts = [x for member, share in shares.items() for x in _scaled(files[member].layouts, share)]
    parts = [_GROUPS[source] if source in _GROUPS else files[source] for source in sources]
    return Region(
        ",".join(part.name for part in parts),
        tuple(layouts),
        any(part.open for part in parts),
        "; ".join(part.description for part in parts if part.description),
    )


def with_free_layout(region: Region) -> tuple[Layout, ...]:
    """For a reader that needs a layout for every plate: an open region gains one that fits any."""
    return (*region.layouts, _FREE_LAYOUT) if region.open else region.layouts


def _split(text: str) -> list[str]:
    if _is_file(text):  # a file's name may hold commas
        return [text]
    return [part.strip() for part in text.split(",") if part.strip()]


def _source(part: str) -> str | Path:
    """A built-in region's name, or a file's path."""
    name = _ALIASES.get(part.lower(), part.lower())
    if name in builtin_regions():
        return name
    if _is_file(part):
        return Path(part)
    known = ", ".join(builtin_regions())
    raise LayoutError(f"{part}: neither a built-in region ({known}) nor a layout file")


def _is_file(text: str) -> bool:
    return os.path.isfile(text)  # noqa: PTH113 (Path.is_file raises if a name is too long)


@cache
def _countries() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def _members(source: str | Path) -> dict[str | Path, float]:
    """The countries of a group, each with its weight. Any other source is its own only member."""
    if source == "eu":
        return {code: 1 for code in _countries() if code in _EUROPE}
    if source != "auto":
        return {source: 1}
    fleets = {code: weight for weight, codes in _FLEET_WEIGHTS.items() for code in codes.split()}
    others: dict[str | Path, float] = {
        code: fleets.get(code, 1) for code in _countries() if code != "br"
    }
    return {"br": sum(others.values()) * _BRAZIL_SHARE / (1 - _BRAZIL_SHARE), **others}


def _read(member: str | Path) -> Region:
    return read_layout_file(member) if isinstance(member, Path) else _read_country(member)


@cache
def _read_country(code: str) -> Region:
    return read_layout_file(_FOLDER / f"{code}.toml", check_patterns=False)


def _scaled(layouts: Sequence[Layout], total: float) -> list[Layout]:
    scale = total / sum(layout.weight for layout in layouts)
    return [replace(layout, weight=layout.weight * scale) for layout in layouts]
