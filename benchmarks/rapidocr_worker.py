"""Runs in rapidocr's own environment: for each path that comes in, its lines of text go out.

Both are JSON, one value a line. The first line out gives the versions.
"""

import json
import sys
from importlib import import_module
from importlib.metadata import version

import cv2

_SETTINGS = {
    "EngineConfig.onnxruntime.intra_op_num_threads": 1,
    "EngineConfig.onnxruntime.inter_op_num_threads": 1,
    "Global.use_cls": False,
    "Global.log_level": "error",
    # By default it enlarges small photos and shrinks few large ones, at several times the cost.
    "Det.limit_type": "max",
    "Det.limit_side_len": 960,
}


def main() -> None:
    cv2.setNumThreads(1)
    engine = import_module("rapidocr").RapidOCR(params=_SETTINGS)
    print(json.dumps({name: version(name) for name in ("rapidocr", "onnxruntime")}), flush=True)
    for line in sys.stdin:
        result = engine(cv2.imread(json.loads(line)))
        print(json.dumps(list(getattr(result, "txts", None) or ())), flush=True)


if __name__ == "__main__":
    main()
