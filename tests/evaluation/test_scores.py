"""Each expected figure is worked out in the comments, not by the code under test."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alprs.core.results import Box
from alprs.datasets import LabelledPlate
from alprs.evaluation.curves import detection_curve, reading_curve
from alprs.evaluation.runs import Outcome
from alprs.evaluation.scores import count_confusions, paired_test, score_run
from alprs.evaluation.texts import align
from tests.evaluation.cases import plate, run, sample


def counts(score):
    return {name: (rate.count, rate.total) for name, rate in score.rates.items()}


def test_the_text_measures():
    readings = [
        "ABC1234",  # 7 right
        "ABO1234",  # 6 right, all digits
        "ABC1299",  # 5 right, all letters
        "AC1234",  # one dropped: 6 located, 6 right, all digits
        "ABC12345",  # one too many: 7 right, yet not the plate
        "XYZ9876",  # some other text: nothing located
        "",
        Outcome(error="truncated"),
    ]
    score = score_run([sample("ABC1234")] * 8, run(*readings))
    assert counts(score) == {
        "exact": (1, 8),
        "at_least_6": (4, 8),
        "at_least_5": (5, 8),
        "letters": (3, 8),
        "digits": (4, 8),
        "characters_located": (7 + 7 + 7 + 6 + 7, 56),
        "characters_right": (7 + 6 + 5 + 6 + 7, 56),
        "wrong": (5, 6),
    }
    assert (score.plates, score.exact, score.wrong, score.failed) == (8, 1, 5, 1)
    confusions = count_confusions(score, fold_zero=False)
    assert (confusions["C", "O"], confusions["C", "C"], confusions["B", ""]) == (1, 4, 4)


def test_a_reading_serves_one_label_and_the_closest_pairs_go_first():
    score = score_run([sample("ABC1235", "ABC1234")], run("ABC1234"))
    assert counts(score)["exact"] == counts(score)["at_least_6"] == (1, 2)
    twice = score_run([sample("ABC1234")], run("ABC1234 ABC1234"))
    assert (twice.exact, twice.wrong) == (1, 1)


def test_o_is_0_only_when_folded():
    samples, readings = [sample("BO012AO")], run("B0O12A0")
    assert score_run(samples, readings).exact == 0
    assert score_run(samples, readings, fold_zero=True).exact == 1


def test_photos_without_plates_support_only_wrong_plates():
    score = score_run([sample(), sample()], run("ABC1234", ""))
    assert counts(score) == {"wrong": (1, 1)}
    assert (score.plates, score.exact) == (0, 0)


def test_plate_precision_and_recall():
    labels = [sample(LabelledPlate("ABC1234", Box(0, 0, 100, 30)))] * 4
    # Shifted by d, a box 100 wide has an IoU of (100 - d) / (100 + d).
    shifts = [[0, 0], [20], [40, 500], []]  # 1 and its double; 0.67; 0.43 and 0; none
    score = score_run(labels, run(*([plate("X", (d, 0, 100, 30)) for d in ds] for ds in shifts)))
    for iou, hits in (0.4, 3), (0.5, 2), (0.6, 2), (0.7, 1):
        assert counts(score)[f"plate_precision_{iou}"] == (hits, 5)
        assert counts(score)[f"plate_recall_{iou}"] == (hits, 4)
    assert score.elsewhere == 1


def test_the_character_f_measure():
    label = LabelledPlate("ABCD", None, tuple(Box(x, 0, 10, 20) for x in (0, 20, 40, 60)))
    found = plate("ABC", character_boxes=[(x, 0, 10, 20) for x in (0, 23, 90)])  # IoU 1, 0.54, 0
    rates = score_run([sample(label)], run([found])).rates
    for iou, precision, recall in (0.5, 2 / 3, 2 / 4), (0.6, 1 / 3, 1 / 4):
        expected = 2 * precision * recall / (precision + recall)
        assert rates[f"character_f_{iou}"].value == pytest.approx(expected)
    assert "plate_recall_0.5" not in rates


def test_a_track_is_voted_character_by_character():
    tracks = {
        "no frame right, the vote right": ["XBC1234", "AXC1234", "ABX1234"],
        "outvoted": ["ABC1234", "ABC1239", "ABC1239"],
        "a clearer car behind": ["XYZ9876 ABC1234", "XYZ9876 ABC1234", "XYZ9876"],
        "never read": ["", "", ""],
    }
    samples = [sample("ABC1234", track=track) for track in tracks for _ in range(3)]
    score = score_run(samples, run(*(frame for frames in tracks.values() for frame in frames)))
    assert (counts(score)["tracks"], counts(score)["exact"]) == ((2, 4), (3, 12))


def test_time_per_stage():
    stages = [{"find": 0.010}, {"find": 0.020, "read": 0.006}, {"find": 0.060, "read": 0.003}]
    outcomes = [*(Outcome(stage_seconds=seconds) for seconds in stages), Outcome(error="empty")]
    times = score_run([sample()] * 4, run(*outcomes)).times
    assert times.stage_means == pytest.approx({"find": 30, "read": 3})
    assert (times.mean, times.median) == pytest.approx((33, 26))


def test_the_paired_test_counts_plates_or_else_tracks():
    first, second = run(*["A"] * 7, "", ""), run("A", *[""] * 6, "A", "")

    def paired(samples):
        test = paired_test(samples, score_run(samples, first), score_run(samples, second))
        return test.wins, test.losses, test.p_value

    assert paired([sample("A")] * 9) == (6, 1, pytest.approx(2 * (1 + 7) / 2**7))
    assert paired([sample("A", track="one car")] * 9) == (1, 0, 1)


def test_curves_go_on_below_the_minimum_confidence():
    samples = [sample(LabelledPlate("ABC1234", Box(0, 0, 100, 30)))] * 4
    system = run(
        [plate("ABC1234", confidence=0.9)],
        [plate("ABC1239", confidence=0.8)],
        [plate("ABC1234", (300, 0, 100, 30), confidence=0.8)],
        Outcome(withheld=(plate("ABC1234", confidence=0.1),)),
    )
    for curve in reading_curve(samples, system, False), detection_curve(samples, system, 0.5):
        assert curve.points == ((1 / 4, 1), (2 / 4, 2 / 3), (3 / 4, 3 / 4))
        assert curve.reported == (2 / 4, 2 / 3)
    assert detection_curve([sample("ABC1234")] * 4, system, 0.5) is None


texts = st.text("AB01", min_size=1, max_size=8)


@given(texts, texts)
def test_alignment_is_the_best_of_all_that_keep_the_order(label, reading):
    short, long = sorted((label, reading), key=len)
    best = max(
        sum(map(str.__eq__, short, kept, strict=True)) for kept in combinations(long, len(short))
    )
    assert sum(map(str.__eq__, label, align(label, reading), strict=True)) == best


@given(st.lists(texts, min_size=1, max_size=4, unique=True), st.lists(texts, unique=True))
def test_exact_is_the_overlap_and_the_looser_measures_are_no_lower(labels, readings):
    found = counts(score_run([sample(*labels)], run(" ".join(readings))))
    assert found["exact"][0] == len(set(labels) & set(readings))
    assert found["exact"] <= found["at_least_6"] <= found["at_least_5"]
    assert found["characters_right"] <= found["characters_located"]
