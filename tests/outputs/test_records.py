import pytest

from alprs.core.results import Box, Candidate, Plate
from alprs.outputs.records import openalpr_record, plate_record

BOX = Box(10, 10, 90, 30)


@pytest.mark.parametrize(
    ("confidences", "listed"),
    [((0.999, 0.0, 0.0), 1), ((0.7, 0.1, 0.01), 1), ((0.55, 0.4, 0.02), 2), ((0.95, 0.9, 0.8), 1)],
)
def test_others_clients_get_only_real_rivals(confidences, listed):
    texts = ["ABC1234", "ABC1294", "ABC1284"]
    _, *others = map(Candidate, texts, confidences, strict=False)
    plate = Plate(texts[0], confidences[0], "br", BOX, BOX.corners, (), tuple(others))
    (result,) = openalpr_record([plate], (200, 100), 0.01, None)["results"]
    assert [candidate["plate"] for candidate in result["candidates"]] == texts[:listed]
    assert len(plate_record(plate)["candidates"]) == 2
