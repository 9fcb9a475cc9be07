"""What a program may pass to a Recognizer, and where it may send one."""

import inspect
import io
import multiprocessing
import pickle
import shutil
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from PIL import Image

import alprs
from alprs import AlprsError, ImageError, Recognizer
from alprs.images import load_image
from alprs.methods.paper import PaperSettings
from alprs.methods.paper.model import SHIPPED_MODEL
from alprs.resources import SAMPLE_PHOTO

AROUND_THE_PLATE = 240, 320, 320, 140
EXIF_ORIENTATION = 0x0112


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L", "LA", "P", "CMYK", "YCbCr", "I", "F"])
def test_a_pillow_image_of_any_mode_is_read(mode):
    with Image.open(SAMPLE_PHOTO) as image:
        assert [plate.text for plate in alprs.recognize(image.convert(mode))] == ["ABC1234"]


def test_a_pillow_image_is_turned_upright_and_keeps_its_colours():
    file, exif = io.BytesIO(), Image.Exif()
    exif[EXIF_ORIENTATION] = 6
    Image.new("RGB", (30, 10), (200, 100, 0)).save(file, "PNG", exif=exif)
    image = Image.open(file)
    pixels = load_image(image, colour=True)
    assert (pixels.shape, pixels[0, 0].tolist()) == ((30, 10, 3), [0, 100, 200])
    assert image.size == (30, 10)


def test_a_file_object_reads_as_its_path_does_and_stays_open():
    with SAMPLE_PHOTO.open("rb") as file:
        assert alprs.recognize(file) == alprs.recognize(SAMPLE_PHOTO)
        assert not file.closed


def test_unusable_files_and_pillow_images_are_image_errors():
    with SAMPLE_PHOTO.open() as text, pytest.raises(ImageError, match='mode "rb"'):
        load_image(text)
    truncated = Image.open(io.BytesIO(SAMPLE_PHOTO.read_bytes()[:3000]))
    for image in text, io.BytesIO(), truncated, Image.new("L", (0, 0)), None, [1, 2]:
        with pytest.raises(ImageError):
            load_image(image)


def test_a_call_may_have_its_own_region_of_interest():
    elsewhere = Recognizer(roi=(0, 0, 100, 100))
    expected = Recognizer(roi=AROUND_THE_PLATE).recognize(SAMPLE_PHOTO)
    assert expected[0].box.holds((400, 390))
    assert elsewhere.recognize(SAMPLE_PHOTO, roi=np.float32(AROUND_THE_PLATE)) == expected
    assert elsewhere.recognize(SAMPLE_PHOTO) == []


@pytest.mark.parametrize(
    "arguments",
    [
        *({"roi": roi} for roi in ("1,2,3,4", "1234", b"1234", 5, (1, 2, 3), (0, 0, np.nan, 9))),
        *({"roi": roi} for roi in (np.array(4), (0, 0, 0.5, 0.5), (0, 0, None, 9))),
        *({"min_confidence": value} for value in ("0.5", np.nan, [1], True)),
        {"method": ["fast"]},
        {"region": 5},
        {"model": 5},
        {"method": "paper", "settings": {"noise": 0.3}},
        {"method": "fast", "settings": PaperSettings()},
    ],
    ids=str,
)
def test_a_wrong_argument_is_an_alprs_error(arguments):
    with pytest.raises(AlprsError):
        Recognizer(**arguments)


def test_a_recognizer_reads_the_same_in_a_new_process():
    recognizer = Recognizer(min_confidence=0.4, roi=AROUND_THE_PLATE)
    expected = recognizer.recognize(SAMPLE_PHOTO)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert list(pool.map(recognizer.recognize, [SAMPLE_PHOTO] * 2)) == [expected] * 2


def test_a_sent_recognizer_keeps_its_model_and_settings(tmp_path, monkeypatch):
    shutil.copytree(SHIPPED_MODEL, tmp_path / "mine")
    monkeypatch.chdir(tmp_path)
    sent = pickle.dumps(Recognizer(model="mine", settings=PaperSettings(neighbours=1)))
    monkeypatch.chdir(tmp_path.parent)
    found = pickle.loads(sent).analyse(SAMPLE_PHOTO, roi=AROUND_THE_PLATE).findings
    assert len(found.matches) == len(found.model.templates.features)


def test_its_signature_can_be_inspected():
    assert "settings" in inspect.signature(Recognizer).parameters
