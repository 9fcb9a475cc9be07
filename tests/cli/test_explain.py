import pytest

from tests.command import SAMPLE_TEXT, blank_jpeg, call, plate_jpeg, put, run


def test_the_page_is_written_into_a_new_folder(tmp_path):
    out = tmp_path / "new" / "steps.html"
    outcome = call("explain", put(tmp_path / "ação 1.jpg"), "-o", out, "--method", "PAPER")
    assert (outcome.code, outcome.stdout) == (0, "")
    page = out.read_text(encoding="utf-8")
    assert "<h1>ação 1.jpg</h1>" in page
    assert SAMPLE_TEXT in page


def test_a_photo_from_standard_input_by_the_default_method(tmp_path):
    assert run("explain", "-", "-o", tmp_path / "a.html", input=plate_jpeg()).code == 0
    assert SAMPLE_TEXT in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_no_plate_is_no_error(tmp_path):
    assert (
        call("explain", put(tmp_path / "a.jpg", blank_jpeg()), "-o", tmp_path / "a.html").code == 0
    )
    assert "Nothing was read" in (tmp_path / "a.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("content", [b"", b"words", plate_jpeg()[:900]], ids=len)
def test_a_bad_photo_is_named_once_and_the_old_page_stays(tmp_path, content):
    photo, out = put(tmp_path / "bad.jpg", content), put(tmp_path / "a.html", b"old")
    outcome = call("explain", photo, "-o", out, "--method", "paper")
    (notice,) = outcome.notices
    assert (outcome.code, notice.count("bad.jpg"), out.read_bytes()) == (1, 1, b"old")


@pytest.mark.parametrize(
    ("out", "method", "message"),
    [
        ("a.jpg", "paper", "ending in .html"),
        ("a.jpg/a.html", "paper", "cannot write"),
        ("a.html", "deep", "none for the method deep"),
        ("a.html", "quick", "unknown method"),
    ],
)
def test_a_wrong_call_changes_nothing(tmp_path, out, method, message):
    photo = put(tmp_path / "a.jpg")
    outcome = call("explain", photo, "-o", tmp_path / out, "--method", method)
    assert outcome.code == 2
    assert message in outcome.stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [plate_jpeg()]
