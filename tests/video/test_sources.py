import pytest
from hypothesis import given
from hypothesis import strategies as st

from alprs.video.sources import video_source, without_password


@pytest.mark.parametrize(
    ("argument", "address", "name", "live"),
    [
        ("gate/CLIP.MP4", "gate/CLIP.MP4", "gate/CLIP.MP4", False),
        ("0", 0, "webcam0", True),
        ("/dev/video2", 2, "webcam2", True),
        (" rtsp://a:b@cam/1 ", "rtsp://a:b@cam/1", "rtsp://cam/1", True),
    ],
)
def test_kinds_of_source(argument, address, name, live):
    source = video_source(argument)
    assert (source.address, source.name, source.live) == (address, name, live)


def test_photos_folders_and_files_named_by_a_number_are_not_videos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "1").touch()
    (tmp_path / "stills.mp4").mkdir()
    assert [video_source(name) for name in ("car.jpg", "1", "stills.mp4")] == [None] * 3


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("rtsp://cam:554/Streaming/Channels/101", "rtsp://cam:554/Streaming/Channels/101"),
        ("rtsp://admin:p@ss/w#rd@cam/live?channel=2", "rtsp://cam/live?channel=2"),
        ("http://cam/video.cgi?user=a&pwd=hunter2", "http://cam/video.cgi?user=a&pwd=..."),
        (
            "rtsp://cam/user=a_password=hunter2_channel=3_stream=0.sdp",
            "rtsp://cam/user=a_password=..._channel=3_stream=0",
        ),
    ],
)
def test_names_keep_what_tells_cameras_apart(address, shown):
    assert without_password(address) == shown


@given(
    st.sampled_from(
        [
            "rtsp://admin:{}@cam/live",
            "rtsp:/admin:{}@cam/live",
            "admin:{}@cam/live",
            "http://cam/a.cgi?loginuse=admin&loginpas={}",
            "https://cam/live.m3u8?Token={}&x=1",
        ]
    ),
    st.lists(st.sampled_from(["ZZ", *"@:/?#&= %\\", "pwd=", "\n"]), min_size=1).map("".join),
)
def test_no_part_of_a_password_is_shown(address, password):
    source = video_source(address.format(password))
    assert "ZZ" not in source.name + repr(source)
