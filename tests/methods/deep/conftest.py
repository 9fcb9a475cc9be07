import pytest

from tests.methods.deep.darknet_files import TABLES, write_weights
from tests.methods.deep.photos import write_scenes


@pytest.fixture(scope="session")
def darknet_weights(tmp_path_factory):
    folder = tmp_path_factory.mktemp("darknet")
    return {name: write_weights(folder / f"{name}.weights", TABLES[name]) for name in TABLES}


@pytest.fixture(scope="session")
def imported_model(darknet_weights, tmp_path_factory):
    pytest.importorskip("onnx")
    from alprs.methods.deep.darknet import import_model

    folder = tmp_path_factory.mktemp("imported")
    import_model(darknet_weights["detector"], darknet_weights["reader"], folder)
    return folder


@pytest.fixture(scope="session")
def scenes(tmp_path_factory):
    return write_scenes(tmp_path_factory.mktemp("scenes"))
