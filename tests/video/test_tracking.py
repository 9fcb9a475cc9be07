import gc
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alprs.video.tracking import Tracker
from tests.video.doubles import reading

RATE = 25
FRAME = np.zeros((4, 6, 3), np.uint8)
A, B = reading("ABC1234"), reading("XYZ9876")


def shown(seconds, *plates):
    return [plates] * round(seconds * RATE)


def track(frames, rate=RATE, **options):
    """Each event, after the time at which it came."""
    tracker = Tracker(live=False, **options)
    events = [
        (number / rate, event)
        for number, plates in enumerate(frames)
        for event in tracker.update(number / rate, plates, FRAME)
    ]
    return events + [(len(frames) / rate, event) for event in tracker.finish()]


def texts(frames, **options):
    return [event.plate.text for _, event in track(frames, **options)]


def test_a_waiting_car_is_reported_once_and_early():
    [(when, event)] = track(shown(1) + shown(120, A))
    assert (when, event.start, event.end, event.frames) == (1.52, 1.0, 1.52, 14)
    assert event.frame_size == (6, 4)


SCENES = {
    "nothing": (shown(2), []),
    "one stray reading": (shown(1) + shown(0.04, A) + shown(8), []),
    "a car that flashes past": (shown(1) + shown(0.08, A) + shown(2), ["ABC1234"]),
    "two at once": (shown(3, A, reading("XYZ9876", x=600)), ["ABC1234", "XYZ9876"]),
    "two of a fleet at once": (shown(3, A, reading("ABC1235", x=250)), ["ABC1234", "ABC1235"]),
    "two of a fleet in turn": (
        shown(2, A) + shown(2) + shown(2, reading("ABC1235")),
        ["ABC1234", "ABC1235"],
    ),
    "bumper to bumper": (shown(2, A) + shown(2, B), ["ABC1234", "XYZ9876"]),
    "the next car, at first garbled": (
        shown(2, A) + shown(0.1, reading("ABD1299", 0.5)) + shown(2, reading("ABD1799")),
        ["ABC1234", "ABD1799"],
    ),
    "someone stands before the plate": (shown(2, A) + shown(20) + shown(2, A), ["ABC1234"]),
    "a second visit": (shown(2, A) + shown(60) + shown(2, A), ["ABC1234", "ABC1234"]),
    "misread while it waits": (
        shown(2, A) + shown(3, reading("ABC1284")) + shown(2, A),
        ["ABC1234"],
    ),
    "garbled while it waits": (
        shown(2, A) + shown(1, reading("QQQ0000", 0.6)) + shown(9, A),
        ["ABC1234"],
    ),
    "misread from afar": (
        shown(3, reading("ARC1284", 0.6, width=60)) + shown(2, A),
        ["ABC1234"],
    ),
    "never clear": (shown(30, reading("ABC1234", 0.7)), ["ABC1234"]),
    "fast across the frame": ([(reading("ABC1234", x=300 * n),) for n in range(6)], ["ABC1234"]),
}


@pytest.mark.parametrize("scene", SCENES)
def test_one_event_per_vehicle(scene):
    frames, expected = SCENES[scene]
    assert texts(frames) == expected


def test_one_reading_is_enough_when_frames_are_far_apart():
    assert texts([(), (A,), (), (), (B,), ()], rate=1) == ["ABC1234", "XYZ9876"]
    assert texts([(A,)]) == ["ABC1234"]


def test_a_vote_below_the_minimum_is_not_reported():
    assert texts([(A,), (reading("ABC1284"),)] * 100, min_confidence=0.9) == []


def test_a_vote_closes_while_the_camera_is_away():
    tracker = Tracker(live=True)
    assert not tracker.update(0, [A], FRAME) + tracker.update(0.04, [A], FRAME)
    assert [event.plate.text for event in tracker.wait(2)] == ["ABC1234"]
    assert not tracker.finish()


def test_the_best_frame_is_that_of_the_clearest_reading():
    tracker = Tracker(live=False, keep_frames=True)
    for number, confidence in enumerate([0.91, 0.99, 0.93]):
        tracker.update(number / RATE, [reading("ABC1234", confidence, x=number)], FRAME + number)
    [event] = tracker.finish()
    assert event.best_frame[0, 0, 0] == event.plate.box.x == 1


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(2, 60)), max_size=8))
def test_every_car_of_a_procession_is_reported_once(visits):
    cars = [reading(f"{chr(65 + n) * 3}{str(n) * 4}") for n in range(len(visits))]
    frames = []
    for car, (gap, stay) in zip(cars, visits, strict=True):
        frames += [()] * gap + [(car,)] * stay
    assert sorted(texts(frames)) == [car.text for car in cars]


def test_nothing_piles_up_over_100_000_frames():
    tracker, events, blocks = Tracker(live=True, keep_frames=True), 0, {}
    for car in range(1000):
        plate = reading(f"{chr(65 + car % 26) * 3}{car:04}")
        for number in range(100 * car, 100 * car + 100):
            events += len(tracker.update(number / RATE, [plate] * (number % 100 < 20), FRAME))
        if car in (100, 999):
            gc.collect()
            blocks[car] = sys.getallocatedblocks()
    assert events == 1000
    assert blocks[999] - blocks[100] < 500
