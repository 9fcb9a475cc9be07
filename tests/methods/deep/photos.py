"""A small data set of rendered scenes."""

import cv2
import numpy as np

from alprs.datasets import LabelledPlate, Sample, write_labels_csv
from alprs.layouts import load_region
from alprs.training.scenes import render_scene


def write_scenes(folder):
    """The samples come with character boxes; the folder's labels.csv has plate boxes only."""
    folder.mkdir(exist_ok=True)
    rng, layout = np.random.default_rng(0), load_region("br").layouts[0]
    samples = []
    for text in ("ABC1234", "KMP5627", "RSO9083", "TXZ4471"):
        pixels, truth = render_scene(layout, text, rng)
        path = folder / f"{text}.png"
        cv2.imwrite(str(path), pixels)
        plate = LabelledPlate(text, truth.box, tuple(each.box for each in truth.characters))
        samples.append(Sample(path, path.name, (plate,)))
    write_labels_csv(folder, samples)
    return samples
