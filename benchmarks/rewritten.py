"""Labelled photos, rewritten into each hard condition that the reader claims to handle.

    python -m benchmarks.rewritten DATA/br OUT_FOLDER [CONDITION]...

writes OUT_FOLDER/CONDITION/ with a labels.csv. Every photo needs one labelled plate with a box.
The result depends on nothing but the photos and their names.
"""

import argparse
import zlib
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from alprs.datasets import LabelledPlate, Sample, load_dataset, write_labels_csv
from alprs.evaluation.tables import markdown_table
from benchmarks.captions import KINDS, RENDERED, captioned
from benchmarks.conditions import CONDITIONS, MISLEADING
from benchmarks.conditions.photo import as_scenery, load_photo
from benchmarks.peer import PEER, Peer, start_peer
from benchmarks.scoring import WRONG_COLUMNS, Tally, plates_table, read_set, recognizer
from benchmarks.sets import NEGATIVES, encode, load_set

_ALL_MISLEADING = " + ".join(MISLEADING)

type Pictures = Iterable[tuple[str, Sample, bytes]]
"""Each one's group, its labels and its JPEG file. Those of a group come together."""


def section(data: Path, quick: bool) -> str:
    rendered = len(KINDS) if quick else RENDERED
    captions = sorted(captioned(load_set(data, NEGATIVES, quick), rendered), key=itemgetter(0))
    with TemporaryDirectory() as folder, start_peer() as peer:
        pictures = chain(rewrite(load_set(data, "br", quick)), captions)
        ours, theirs = _read(_write_groups(pictures, Path(folder)), peer)
    for tallies in filter(None, (ours, theirs)):
        tallies[_ALL_MISLEADING] = sum((tallies[name] for name in MISLEADING), Tally())

    conditions = {name: ours[name] for name in (*CONDITIONS, _ALL_MISLEADING)}
    overlays: list[list[object]] = [["Caption", "Pictures", *WRONG_COLUMNS]]
    overlays[0] += [f"{PEER}: wrong"] if theirs else []
    for kind in KINDS:
        overlays.append([kind, ours[kind].photos, *ours[kind].wrong_counts])
        overlays[-1] += [len(theirs[kind].wrong)] if theirs else []
    return "\n\n".join(
        (
            "### Rewritten `br`",
            "`fast` with default settings on the `br` photos, turned into each condition of"
            " `benchmarks/conditions`. Wrong is another text on the labelled plate. The plates"
            " elsewhere are mostly real ones in the background, which have no label.",
            plates_table("Condition", conditions, theirs),
            "### Captions and clocks",
            "A recorder's overlay in six fonts, plain, outlined or boxed, on rendered backgrounds"
            " and on the `negatives` photos. A long line holds a date and a time. A clock, or a"
            " camera's name such as CAM 0012, stands alone. Every plate reported is wrong.",
            markdown_table(overlays),
        )
    )


def _read(
    groups: Iterable[tuple[str, list[Sample]]], peer: Peer | None
) -> tuple[dict[str, Tally], dict[str, Tally]]:
    """By `fast`, and meanwhile by the peer, if there is one."""
    ours, pending = {}, {}
    with ThreadPoolExecutor(1) as peers_thread:
        for name, samples in groups:
            if peer:
                pending[name] = peers_thread.submit(read_set, peer.recognize, samples)
            ours[name] = read_set(recognizer().recognize, samples)
    return ours, {name: task.result() for name, task in pending.items()}


def rewrite(
    samples: Sequence[Sample], conditions: Iterable[str] = tuple(CONDITIONS)
) -> Iterator[tuple[str, Sample, bytes]]:
    """Each condition's name, with each sample relabelled and its new JPEG file."""
    photos = [load_photo(sample) for sample in samples]
    scenery = [as_scenery(photo) for photo in photos]
    for name in conditions:
        for sample, photo in zip(samples, photos, strict=True):
            rng = np.random.default_rng(zlib.crc32(f"{name}/{sample.name}".encode()))
            new = CONDITIONS[name](photo, rng, scenery)
            plate = LabelledPlate(sample.plates[0].text, new.box)
            file_name = Path(f"{sample.path.stem}.jpg")
            yield name, Sample(file_name, file_name.name, (plate,)), encode(new.pixels)


def write_conditions(samples: Sequence[Sample], out: Path, conditions: Iterable[str]) -> None:
    """A folder for each condition, with a labels.csv."""
    for name, written in _write_groups(rewrite(samples, conditions), out):
        write_labels_csv(out / name, written)


def _write_groups(pictures: Pictures, out: Path) -> Iterator[tuple[str, list[Sample]]]:
    """Each group's name and samples, once its folder is written."""
    for name, group in groupby(pictures, itemgetter(0)):
        (out / name).mkdir(parents=True, exist_ok=True)
        samples = []
        for _, sample, jpeg in group:
            samples.append(replace(sample, path=out / name / sample.name))
            samples[-1].path.write_bytes(jpeg)
        yield name, samples


def main() -> None:
    parser = argparse.ArgumentParser(description="Write labelled photos in hard conditions.")
    parser.add_argument("dataset", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("conditions", nargs="*", help=f"of {', '.join(CONDITIONS)}; default: all")
    arguments = parser.parse_args()
    if unknown := set(arguments.conditions) - set(CONDITIONS):
        parser.error(f"unknown condition {min(unknown)}")
    samples = load_dataset(arguments.dataset).samples
    write_conditions(samples, arguments.out, arguments.conditions or CONDITIONS)


if __name__ == "__main__":
    main()
