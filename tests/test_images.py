import io
import struct
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from PIL import ExifTags, Image

import alprs
from alprs.images import ImageTooLargeError, load_image, load_preview
from tests.command import SAMPLE_TEXT, plate_jpeg, put

pytestmark = pytest.mark.filterwarnings("ignore:::PIL.TiffImagePlugin", "ignore:::PIL.Image")

PHOTO = Image.open(io.BytesIO(plate_jpeg())).convert("RGB")
GREY = np.array(PHOTO.convert("L"))
BGR = np.array(PHOTO)[..., ::-1].copy()
BGRA = cv2.cvtColor(BGR, cv2.COLOR_BGR2BGRA)
STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}
"""By EXIF orientation."""


def saved(image, format_, **options):
    file = io.BytesIO()
    image.save(file, format_, **options)
    return file.getvalue()


def encoded(suffix, pixels):
    return cv2.imencode(suffix, pixels)[1].tobytes()


def with_broken_exif(jpeg):
    """Its resolution is said to lie past the end of the EXIF block."""
    tags = struct.pack("<" + "HHII" * 2, 0x11A, 5, 1, 72, 0x128, 3, 1, 2)
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + tags + bytes(4)
    return jpeg[:2] + b"\xff\xe1" + struct.pack(">H", 2 + len(exif)) + exif + jpeg[2:]


FILES = {
    "baseline JPEG": saved(PHOTO, "JPEG", quality=92),
    "progressive JPEG": saved(PHOTO, "JPEG", quality=92, progressive=True),
    "grey JPEG": saved(PHOTO.convert("L"), "JPEG", quality=92),
    "CMYK JPEG": saved(PHOTO.convert("CMYK"), "JPEG", quality=92),
    "RGB JPEG": saved(PHOTO, "JPEG", quality=92, keep_rgb=True),
    "JPEG with broken EXIF": with_broken_exif(plate_jpeg()),
    "JPEG with a trailer": plate_jpeg() + b"\0\0\0\x18ftypmp42" + bytes(range(256)),
    "JPEG with a second picture": saved(
        PHOTO, "MPO", quality=92, save_all=True, append_images=[PHOTO.reduce(4)]
    ),
    "PNG": saved(PHOTO, "PNG"),
    "palette PNG": saved(PHOTO.quantize(), "PNG"),
    "alpha PNG": saved(PHOTO.convert("RGBA"), "PNG"),
    "grey alpha PNG": saved(PHOTO.convert("LA"), "PNG"),
    "16-bit PNG": encoded(".png", BGR.astype(np.uint16) * 257),
    "16-bit alpha PNG": encoded(".png", BGRA.astype(np.uint16) * 257),
    "TIFF": saved(PHOTO, "TIFF", compression="tiff_lzw"),
    "BigTIFF": saved(PHOTO, "TIFF", big_tiff=True),
    "CMYK TIFF": saved(PHOTO.convert("CMYK"), "TIFF"),
    "alpha TIFF": saved(PHOTO.convert("RGBA"), "TIFF"),
    "16-bit TIFF": encoded(".tif", BGR.astype(np.uint16) * 257),
    "12 bits in 16 TIFF": encoded(".tif", GREY.astype(np.uint16) * 16),
    "colour 12 bits in 16 TIFF": encoded(".tif", BGR.astype(np.uint16) * 16),
    "float TIFF": encoded(".tif", GREY.astype(np.float32) / 255),
    "colour float TIFF": encoded(".tif", BGR.astype(np.float32) / 255),
    "WebP": saved(PHOTO, "WEBP", quality=92),
    "lossless WebP": saved(PHOTO.convert("RGBA"), "WEBP", lossless=True),
    "BMP": saved(PHOTO, "BMP"),
    "alpha BMP": encoded(".bmp", BGRA),
    "PGM": saved(PHOTO.convert("L"), "PPM"),
    "16-bit PGM": encoded(".pgm", GREY.astype(np.uint16) * 257),
    "PPM": saved(PHOTO, "PPM"),
    "GIF": saved(PHOTO, "GIF"),
    "JPEG 2000": saved(PHOTO, "JPEG2000"),
    "AVIF": encoded(".avif", BGR),
    "turned HEIC": (Path(__file__).parent / "fixtures/turned.heic").read_bytes(),
}
ARRAYS = {
    "grey": GREY,
    "one channel": GREY[..., None],
    "BGR": BGR,
    "BGRA": BGRA,
    "16-bit": BGR.astype(np.uint16) * 257,
    "big-endian": (GREY.astype(np.uint16) * 257).astype(">u2"),
    "12 bits in 16": GREY.astype(np.uint16) * 16,
    "int64": GREY.astype(np.int64),
    "float to 1": BGRA / 255,
    "float to 255": GREY.astype(np.float32),
    "column-major": np.asfortranarray(BGR),
    "strided": np.repeat(GREY, 2, axis=1)[:, ::2],
    "reversed channels": np.array(PHOTO)[..., ::-1],
    "read-only": np.frombuffer(GREY.tobytes(), np.uint8).reshape(GREY.shape),
}


def assert_is_the_photo(image):
    for colour, expected in ((False, GREY), (True, BGR)):
        pixels = load_image(image, colour=colour)
        assert (pixels.shape, pixels.dtype) == (expected.shape, np.uint8)
        assert pixels.flags.c_contiguous and pixels.flags.writeable
        assert cv2.absdiff(load_image(pixels), GREY).mean() < 3
    assert [plate.text for plate in alprs.recognize(image)] == [SAMPLE_TEXT]


@pytest.mark.parametrize("kind", FILES | ARRAYS)
def test_every_kind_of_image_gives_the_same_plate(kind):
    assert_is_the_photo((FILES | ARRAYS)[kind])


@pytest.mark.parametrize("format_", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_exif_orientation_comes_upright(format_, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    stored = PHOTO.transpose(STORED_AS[orientation]) if orientation > 1 else PHOTO
    assert_is_the_photo(saved(stored, format_, exif=exif, quality=92))


@pytest.mark.parametrize("name", ["a.JPG", "a.jfif", "a.png", "a", "são joão 车.jpg"])
def test_the_name_does_not_matter(tmp_path, name):
    assert_is_the_photo(put(tmp_path / name))


@pytest.mark.parametrize("kind", sorted(FILES.keys() - {"JPEG with a second picture"}))
def test_half_a_file_is_refused(kind):
    with pytest.raises(alprs.ImageError, match="truncated or damaged"):
        load_image(FILES[kind][: len(FILES[kind]) // 2])


@given(st.sampled_from(sorted(FILES)), st.integers(0, 200), st.binary(min_size=1, max_size=3))
def test_a_damaged_header_gives_pixels_or_an_image_error(kind, position, noise):
    content = bytearray(FILES[kind])
    content[position : position + len(noise)] = noise
    with suppress(alprs.ImageError):
        assert load_image(content).ndim == 2


def oversized_files():
    jpeg = bytearray(FILES["baseline JPEG"])
    struct.pack_into(">HH", jpeg, jpeg.index(b"\xff\xc0") + 5, 10_001, 10_000)
    bmp = bytearray(FILES["BMP"])
    struct.pack_into("<ii", bmp, 18, 10_000, -10_001)
    blank = Image.new("1", (10_000, 10_001))
    return [jpeg, bmp, saved(blank, "PNG"), saved(blank, "TIFF", compression="group4")]


def test_above_100_megapixels_is_refused_without_decoding(monkeypatch):
    monkeypatch.delattr(cv2, "imdecode")
    for image in (*oversized_files(), np.broadcast_to(np.uint8(0), (10_001, 10_000))):
        with pytest.raises(ImageTooLargeError, match=r"10000×10001 pixels .* 100 megapixels"):
            load_image(image)


@pytest.mark.parametrize(
    ("image", "expected"),
    [
        (None, "expected a path, encoded bytes, .* or an array, not NoneType"),
        (np.zeros((0, 5), np.uint8), "expected an array of shape"),
        (np.zeros((3, 40, 50), np.uint8), "expected an array of shape"),
        (np.zeros(100, np.uint8), "expected an array of shape"),
        (np.zeros((4, 4), bool), "expected integer or float pixels"),
        (np.full((4, 4), np.nan), "expected floats from 0 to 1 or 0 to 255"),
        (np.full((4, 4), 4000.0), "expected floats from 0 to 1 or 0 to 255"),
        (np.full((4, 4), -1), "expected integers from 0 to 65535"),
        (b"", "empty file"),
        (b"8BPS" + bytes(20), "Photoshop .* convert the photo to JPEG"),
        (b"P5 20000 20000 255\n", "the image is above the limit of 100 megapixels"),
        ("no such photo.jpg", "no such photo.jpg: No such file"),
    ],
)
def test_an_error_says_what_was_expected(image, expected):
    with pytest.raises(alprs.ImageError, match=expected):
        load_image(image)


@given(arrays.arrays(arrays.scalar_dtypes(), arrays.array_shapes(max_dims=4, max_side=4)))
def test_any_array_gives_grey_pixels_or_an_image_error_and_is_not_changed(array):
    before = array.tobytes()
    with suppress(alprs.ImageError):
        pixels = load_image(array)
        assert (pixels.shape, pixels.dtype) == (array.shape[:2], np.uint8)
    assert array.tobytes() == before


@pytest.mark.parametrize(("spare", "height"), [(0.5, 140), (3.9, 70), (20, 35)])
def test_a_preview_is_no_smaller_than_allowed(spare, height):
    assert load_preview(plate_jpeg(), spare).shape == (height, height * 320 // 140, 3)
    assert load_preview(FILES["PNG"], spare).shape == BGR.shape


def test_a_photo_loads_while_another_thread_imports_pillow(monkeypatch):
    monkeypatch.setitem(sys.modules, "PIL.Image", ModuleType("PIL.Image"))
    assert load_image(np.zeros((4, 6), np.uint8)).shape == (4, 6)
