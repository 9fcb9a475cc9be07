import pytest

from tests.server.serving import serving


@pytest.fixture(scope="package")
def server():
    """With the default settings."""
    with serving() as running:
        yield running


@pytest.fixture(scope="package")
def guarded():
    """With a token, and room for two photos."""
    with serving("--max-pending", "2", token="s3cret") as running:
        yield running
