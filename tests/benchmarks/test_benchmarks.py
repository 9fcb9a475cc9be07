"""The benchmarks run, on rendered stand-ins for the real sets. No time is asserted."""

import shutil
import sys
from importlib import import_module

import cv2
import numpy as np
import pytest

from alprs.core.results import Box, Plate
from alprs.datasets import LabelledPlate, Sample, load_dataset, write_labels_csv
from alprs.images import load_image
from alprs.resources import SAMPLE_PHOTO
from benchmarks import __main__ as command
from benchmarks import clutter, peer
from benchmarks.captions import KINDS, captioned
from benchmarks.conditions import CONDITIONS
from benchmarks.rewritten import rewrite
from benchmarks.scoring import Tally, tally
from benchmarks.sets import CASES, EMPTY_SETS, SETS


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    photo = cv2.resize(load_image(SAMPLE_PHOTO, colour=True), None, fx=0.5, fy=0.5)
    label = LabelledPlate("ABC1234", Box(140, 175, 120, 40))
    for name in (*SETS, *EMPTY_SETS, CASES):
        (data / name).mkdir()
        path = data / name / "a.jpg"
        cv2.imwrite(path, np.full_like(photo, 90) if name in EMPTY_SETS else photo)
        write_labels_csv(
            data / name, [Sample(path, path.name, (label,) * (name not in EMPTY_SETS))]
        )
    return data


@pytest.fixture
def benchmark(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.delenv(peer.PYTHON_VARIABLE, raising=False)
        monkeypatch.setattr(sys, "argv", ["benchmarks", "--quick", *map(str, arguments)])
        return command.main(), *capsys.readouterr()

    return run


def test_the_sections_print_their_tables(benchmark, data, monkeypatch):
    monkeypatch.setattr(clutter, "WIDTH", 320)
    monkeypatch.setattr(clutter, "HEIGHT", 180)
    code, out, err = benchmark(data, "accuracy", "rewritten", "rendered", "speed", "commands")
    assert code == 0, err
    assert out.startswith("Measured on")
    assert "\n| br | 1/1 (100.0%) | 0 | 0 | 0 | 0 |" in out
    assert out.count("fast-alpr was not run") == 1
    rows = [*CONDITIONS, *KINDS, *SETS, *clutter.CLUTTER]
    rows += ["br-grey-motorcycle", "whole-frame SIFT", "alprs eval"]
    assert [row for row in rows if f"\n| {row}" not in out] == []


def test_the_ablation_changes_the_method_and_puts_it_back(benchmark, data):
    code, out, err = benchmark(data, "ablation")
    assert code == 0, err
    cells = {row.split(" | ")[0]: row.split(" | ")[1:4] for row in out.splitlines()}
    assert cells["| The whole method"][:2] == cells["| No SIFT check"][:2] == [str(len(SETS)), "0"]
    assert int(cells["| No turned search"][2]) < int(cells["| The whole method"][2])


def test_a_section_that_fails_fails_the_run_but_not_the_next(benchmark, data, tmp_path):
    shutil.copytree(data / "br", tmp_path / "br")
    code, out, err = benchmark(tmp_path, "accuracy", "commands")
    assert (code, "accuracy: failed" in err, "alprs evaluate" in out) == (1, True, True)


@pytest.mark.parametrize("name", command.SECTIONS)
def test_every_section_exists(name):
    assert callable(import_module(f"benchmarks.{name}").section)


def test_rewriting_is_repeatable_and_moves_the_label_with_the_plate(data):
    samples = load_dataset(data / "br").samples
    conditions = ["4k-70px", "crop", "night"]
    frame, crop, _ = first = list(rewrite(samples, conditions))
    assert first == list(rewrite(samples, conditions))
    assert load_image(frame[2]).shape == (2160, 3840)
    x, y, w, h = frame[1].plates[0].box
    plate = cv2.resize(load_image(frame[2])[y : y + h, x : x + w], load_image(crop[2]).shape[::-1])
    assert 70 <= w <= 72
    assert np.corrcoef(plate.ravel(), load_image(crop[2]).ravel())[0, 1] > 0.7


@pytest.mark.parametrize(
    ("condition", "undo"),
    [
        ("sideways-left", lambda plate: np.rot90(plate, -1)),
        ("sideways-right", np.rot90),
        ("upside-down", lambda plate: np.rot90(plate, 2)),
        ("mirrored", np.fliplr),
    ],
)
def test_a_turned_photo_has_its_label_on_the_plate(data, condition, undo):
    crop, turned = rewrite(load_dataset(data / "br").samples, ["crop", condition])
    x, y, w, h = turned[1].plates[0].box
    plate = undo(load_image(turned[2])[y : y + h, x : x + w])
    assert np.corrcoef(plate.ravel(), load_image(crop[2]).ravel())[0, 1] > 0.95


def test_a_cut_plate_loses_an_eighth_to_the_edge_of_the_frame(data):
    left, right = rewrite(load_dataset(data / "br").samples, ["cut-left", "cut-right"])
    left_box, right_box = left[1].plates[0].box, right[1].plates[0].box
    assert (left_box.x, right_box.x + right_box.w) == (0, load_image(right[2]).shape[1])
    assert [left_box.w, right_box.w] == pytest.approx([140, 140], abs=2)


def test_captions_are_repeatable_and_drawn_on_the_photos(data):
    blank = load_dataset(data / "negatives").samples * 12
    pictures = list(captioned(blank, rendered=0))
    assert pictures == list(captioned(blank, rendered=0))
    assert {kind for kind, *_ in pictures} == set(KINDS)
    assert all(np.ptp(load_image(jpeg)) > 60 and not s.plates for _, s, jpeg in pictures)


def test_plates_are_sorted_into_right_wrong_and_elsewhere():
    here, there = Box(0, 0, 90, 30), Box(200, 0, 90, 30)
    read = ("ABC1230", 0.95, here), ("ABC1238", 0.6, here), ("XYZ9876", 0.95, there)
    plates = [Plate(text, confidence, "", box, (), ()) for text, confidence, box in read]

    def counts(*labels, fold_zero=False):
        result = Tally() + tally(Sample(SAMPLE_PHOTO, "a", labels), plates, fold_zero)
        return len(result.right), result.wrong_counts, len(result.elsewhere)

    assert counts(LabelledPlate("ABC1230", here)) == (1, [1, 1, 0], 1)
    assert counts(LabelledPlate("ABC123O", here)) == (0, [2, 2, 1], 1)
    assert counts(LabelledPlate("ABC123O", here), fold_zero=True) == (1, [1, 1, 0], 1)
    assert counts(LabelledPlate("ABC1230")) == (1, [2, 2, 1], 0)
    assert counts() == (0, [3, 3, 2], 0)


def test_a_peer_that_is_not_installed_is_named(monkeypatch):
    monkeypatch.setenv(peer.PYTHON_VARIABLE, sys.executable)
    with pytest.raises(RuntimeError, match="is it installed"), peer.start_peer():
        pass
