import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_photos():
    """The folder of labelled real photos that ALPRS_DATA names."""
    if not os.environ.get("ALPRS_DATA"):
        pytest.skip("ALPRS_DATA does not name the folder of real photos")
    return Path(os.environ["ALPRS_DATA"]).resolve()
