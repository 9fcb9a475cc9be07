"""The folders of real photos that the benchmarks expect under DATA."""

from collections.abc import Sequence
from pathlib import Path

from alprs.datasets import Sample, load_dataset

REGIONS = {
    "br": "br",
    "eu": "eu",
    "eu-other": "eu",
    "cbpf": "br",
    "street": "br",
    "carpark": "br",
    "gate": "br",
    "moto": "br",
}
"""The sets with plates, and the region that each is read under."""
NO_PLATE = "noplate"
QUICK_PHOTOS = 2


def load_set(data: Path, name: str, quick: bool) -> Sequence[Sample]:
    return load_dataset(data / name).samples[: QUICK_PHOTOS if quick else None]
