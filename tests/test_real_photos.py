"""Counts on the real photos, held against one table. They need ALPRS_DATA.

After a change that is meant to move them, this writes the table anew:

    python -m tests.test_real_photos
"""

import csv
import os
from functools import cache
from pathlib import Path

import pytest

from alprs.datasets import load_dataset
from benchmarks.conditions import CONDITIONS, ORDINARY
from benchmarks.rewritten import rewrite
from benchmarks.scoring import SURE, Tally, read_set, tally
from benchmarks.sets import CASES, EMPTY_SETS, REGIONS, SETS
from tests.command import call
from tests.scenes import reader

TABLE = Path(__file__).with_name("real_photo_counts.csv")
"""Plates that are labelled, read right, and read wrong. Where none is labelled, all are wrong."""
COLUMNS = "pictures", "region", "labelled", "right", "wrong"
RUNS = [
    *((name, "auto") for name in (*SETS, CASES, *EMPTY_SETS, *CONDITIONS)),
    *REGIONS.items(),
    ("noplate", "br"),
    ("noplate", "eu"),
]
"""The sets, and the conditions into which the set br is rewritten."""
SLACK = 1
"""Another processor rounds differently, which can tip one doubtful plate."""


@cache
def read_pictures(data, name, region):
    read = reader(region).recognize
    if name in CONDITIONS:
        pictures = rewrite(load_dataset(data / "br").samples, [name])
        return sum((tally(sample, read(jpeg)) for _, sample, jpeg in pictures), Tally())
    fold_zero = name in SETS and SETS[name].fold_zero
    return read_set(read, load_dataset(data / name).samples, fold_zero)


def counts(data, name, region):
    found = read_pictures(data, name, region)
    return found.labelled, len(found.right), len(found.wrong)


@cache
def recorded():
    _, *rows = csv.reader(TABLE.read_text().splitlines())
    return {(name, region): tuple(map(int, numbers)) for name, region, *numbers in rows}


def test_the_table_has_every_set_and_condition():
    assert list(recorded()) == RUNS


@pytest.mark.parametrize(("name", "region"), RUNS)
def test_each_keeps_its_counts(real_photos, name, region):
    labelled, right, wrong = counts(real_photos, name, region)
    were_labelled, were_right, were_wrong = recorded()[name, region]
    assert labelled == were_labelled
    assert right >= were_right - SLACK * (labelled >= 10)
    assert wrong <= were_wrong + SLACK


def test_each_ordinary_condition_is_recorded_at_92_per_cent():
    rows = {name: recorded()[name, "auto"] for name in ORDINARY}
    assert [name for name, (labelled, right, _) in rows.items() if right < 0.92 * labelled] == []


def test_sure_readings_of_labelled_plates_are_right_and_most_are_sure(real_photos):
    every = sum((read_pictures(real_photos, *run) for run in REGIONS.items()), Tally())
    sure = every.at_least(SURE)
    assert len(sure.right) >= 0.98 * (len(sure.right) + len(sure.wrong))
    assert len(sure.right) >= 0.8 * every.labelled


def test_a_moved_frame_does_not_take_an_upright_plate_for_mirrored(real_photos):
    plates = reader("auto").recognize(real_photos / "gate" / "gate_016.jpg")
    assert [plate.text for plate in plates] == ["BWE3040"]


def test_the_waiting_car_is_one_event(real_photos):
    (sample,) = load_dataset(real_photos / "video").samples
    (event,) = call("recognize", sample.path, "--format", "json").records
    assert [plate["text"] for plate in event["plates"]] == [sample.plates[0].text]


if __name__ == "__main__":
    folder = Path(os.environ["ALPRS_DATA"])
    table = [COLUMNS, *((*run, *counts(folder, *run)) for run in RUNS)]
    TABLE.write_text("".join(",".join(map(str, row)) + "\n" for row in table))
