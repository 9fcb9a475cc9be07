"""Names for the array types that the stages exchange."""

from typing import Any

from numpy.typing import NDArray

# OpenCV's stubs return arrays of unknown dtype, so these document the dtype and do not enforce it.
type Pixels = NDArray[Any]
"""uint8, (height, width) for grey or (height, width, 3) for BGR."""
type Floats = NDArray[Any]
type Ints = NDArray[Any]
type Flags = NDArray[Any]
