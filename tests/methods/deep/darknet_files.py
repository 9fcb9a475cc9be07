"""The paper's two tables, typed out apart from `networks`, as Darknet files of random weights."""

import struct

import numpy as np

# A convolution is (filters, size); a 2×2 max pool is its stride.
TABLES = {
    "detector": [
        *((16, 3), 2, (32, 3), 2, (64, 3), 2, (128, 3), 2, (256, 3), 2, (512, 3), 1),
        *((1024, 3), (1024, 3), (35, 1)),
    ],
    "reader": [
        *((32, 3), 2, (64, 3), 2, (128, 3), (64, 1), (128, 3), 2, (256, 3), (128, 1), (256, 3)),
        *((512, 3), (256, 1), (512, 3), (80, 1)),
    ],
}
INPUTS = {"detector": "width=416\nheight=416", "reader": "width=240\nheight=80"}
REGIONS = {
    "detector": "classes=2\nnum=5\nanchors=1.08,1.19,3.42,4.41,6.63,11.38,9.42,5.11,16.62,10.52",
    "reader": "classes=35\nnum=2\nanchors=3.638,5.409,3.281,4.764",
}


def write_cfg(path, name):
    sections = [f"[net]\n{INPUTS[name]}\nchannels=3"]
    for number, layer in enumerate(TABLES[name], 1):
        if isinstance(layer, int):
            sections.append(f"[maxpool]\nsize=2\nstride={layer}")
            continue
        is_head = number == len(TABLES[name])
        kind = "activation=linear" if is_head else "batch_normalize=1\nactivation=leaky"
        shape = f"filters={layer[0]}\nsize={layer[1]}\nstride=1\npad=1"
        sections.append(f"[convolutional]\n{shape}\n{kind}")
    sections.append(f"[region]\n{REGIONS[name]}\ncoords=4\nsoftmax=1\nthresh=0")
    path.write_text("\n\n".join(sections) + "\n")
    return path


def write_weights(path, table, version=(0, 2, 0)):
    rng = np.random.default_rng(0)
    convolutions = [layer for layer in table if not isinstance(layer, int)]
    channels = 3
    with path.open("wb") as file:
        file.write(struct.pack("<3iq" if version >= (0, 2) else "<4i", *version, 64_000))
        for number, (filters, size) in enumerate(convolutions, 1):
            arrays = [rng.normal(0, 0.1, filters)]
            is_head = number == len(convolutions)
            if not is_head:
                scales = rng.uniform(0.8, 1.2, filters) * rng.choice((1, -1), filters)
                arrays += [scales, rng.normal(0, 0.1, filters), rng.uniform(0.8, 1.2, filters)]
            inputs = channels * size * size
            spread = (0.2 if is_head else 1.3) / inputs**0.5
            arrays.append(rng.standard_normal(filters * inputs, np.float32) * spread)
            file.writelines(array.astype("<f4").tobytes() for array in arrays)
            channels = filters
    return path
