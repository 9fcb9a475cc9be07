"""The pages in a real browser; the `page` fixture fails on any request to another host."""

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from alprs.resources import SAMPLE_PHOTO
from tests.browser import browser, page  # noqa: F401
from tests.server.serving import PHOTO

DROP = """([bytes, name]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture
def tab(page):  # noqa: F811
    page.set_default_timeout(90_000)
    return page


def choose(tab, name, content):
    tab.set_input_files("#file", {"name": name, "mimeType": "image/x", "buffer": content})


def wait_for_status(tab, text):
    tab.locator("#status", has_text=text).wait_for()


def test_a_dropped_photo_is_outlined_and_explained(server, tab):
    name = "<img src=x onerror=fail()>.jpg"
    tab.goto(server.url)
    assert tab.locator("#token").is_hidden()
    tab.evaluate(DROP, [list(PHOTO), name])
    wait_for_status(tab, f"{name}: 1 plate")
    assert tab.locator("#plates .plate").all_inner_texts() == ["ABC1234"]
    photo, outline = (tab.locator(f"#photo {tag}").bounding_box() for tag in ("image", "polygon"))
    centre = [
        (outline[start] + outline[side] / 2 - photo[start]) / photo[side]
        for start, side in (("x", "width"), ("y", "height"))
    ]
    assert centre == pytest.approx([400 / 800, 390 / 540], abs=0.03)

    tab.get_by_text("Explain the steps").click()
    steps = tab.frame_locator("#steps")
    steps.locator("figure svg").last.wait_for()
    assert "ABC1234" in (text := steps.locator("main").inner_text())
    assert name in text
    steps.get_by_role("link").last.click()
    expect(steps.locator("section").last).to_be_in_viewport()


def test_other_formats_no_plate_and_bad_files(server, tab):
    tab.goto(server.url)
    choose(tab, "car.tiff", cv2.imencode(".tiff", cv2.imread(SAMPLE_PHOTO))[1].tobytes())
    wait_for_status(tab, "car.tiff: 1 plate")
    assert tab.locator("#photo image").get_attribute("href").startswith("data:image/jpeg")
    choose(tab, "wall.png", cv2.imencode(".png", np.zeros((90, 90), np.uint8))[1].tobytes())
    wait_for_status(tab, "wall.png: no plate")
    assert tab.locator("#photo polygon").count() == 0
    choose(tab, "notes.txt", b"hello")
    wait_for_status(tab, "notes.txt: not an image")
    assert tab.locator("#result").is_hidden()


def test_the_page_asks_for_the_token(guarded, tab):
    tab.goto(guarded.url)
    choose(tab, "car.jpg", PHOTO)
    wait_for_status(tab, "type the server's token")
    tab.fill("#token", "s3cret")
    tab.press("#token", "Enter")
    wait_for_status(tab, "car.jpg: 1 plate")


def test_the_api_reference_can_send_a_photo(server, tab):
    tab.goto(f"{server.url}/docs")
    tab.locator(".opblock-summary", has_text="/v1/vision/alpr").click()
    tab.get_by_text("Try it out").click()
    tab.set_input_files("input[type=file]", SAMPLE_PHOTO)
    tab.get_by_text("Execute").click()
    assert "Plate: ABC1234" in tab.locator(".live-responses-table").inner_text()
