import pytest

from alprs.methods.deep.networks import CHARACTERS, DETECTOR, READER
from tests.methods.deep.darknet_files import TABLES


@pytest.mark.parametrize(("network", "shape"), [(DETECTOR, (35, 13, 13)), (READER, (80, 10, 30))])
def test_width_1_is_the_papers_table(network, shape):
    layers = []
    for filters, size, pool_stride in network.at_width(1).blocks:
        layers += [(filters, size), pool_stride] if pool_stride else [(filters, size)]
    assert [*layers, (network.output_shape[0], 1)] == TABLES[network.name]
    assert network.output_shape == shape


def test_a_narrow_network_keeps_its_output():
    narrow = DETECTOR.at_width(0.25)
    assert [block.filters for block in narrow.blocks] == [8, 8, 16, 32, 64, 128, 256, 256]
    assert narrow.output_shape == DETECTOR.output_shape


def test_classes_are_digits_then_letters_without_o():
    assert CHARACTERS == "0123456789ABCDEFGHIJKLMNPQRSTUVWXYZ"
