"""Running one exported network with OpenCV."""

import threading
from pathlib import Path

import cv2
import numpy as np

from alprs.core.arrays import Floats, Pixels
from alprs.core.errors import ModelError
from alprs.core.results import Box
from alprs.methods.deep.decoding import Detection, decode_region, detections_in
from alprs.methods.deep.networks import Network
from alprs.methods.deep.windows import cut


def onnx_path(folder: Path, network: Network) -> Path:
    return folder / f"{network.name}.onnx"


class OnnxNetwork:
    """A network of a model folder. Threads take turns, since OpenCV keeps the input in it."""

    def __init__(self, folder: Path, network: Network) -> None:
        self._network = network
        self._lock = threading.Lock()
        path = onnx_path(folder, network)
        width, height = network.input_wh
        try:
            self._net = cv2.dnn.readNetFromONNX(np.fromfile(path, np.uint8))
            output = self.forward(np.zeros((height, width, 3), np.uint8))
        except OSError, cv2.error:
            raise ModelError(f"{path}: damaged or missing model file") from None
        if output.shape != network.output_shape or not np.isfinite(output).all():
            raise ModelError(f"{path}: damaged model file (its output is not a {network.name}'s)")

    def forward(self, pixels: Pixels) -> Floats:
        """The head's output (channels, rows, columns) for BGR pixels of the input's size."""
        blob = cv2.dnn.blobFromImage(pixels, 1 / 255, swapRB=True)
        with self._lock:
            self._net.setInput(blob)
            return np.array(self._net.forward()[0])

    def detect(self, pixels: Pixels, window: Box, threshold: float) -> list[Detection]:
        """All that scores `threshold` or more in one window of a photo, before suppression."""
        output = self.forward(cut(pixels, window, self._network.input_wh))
        return detections_in(window, *decode_region(output, self._network), threshold)
