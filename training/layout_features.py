"""Makes a quicker copy of the network with which PyMuPDF's layout looks at a page's image.

Usage: layout_features.py

That network works at half the size of its input, and spends half of its time enlarging its maps at the end. They are
only averaged over the boxes of lines, so the copy leaves them at half size. No weight changes.
"""

from importlib.metadata import distribution

import numpy as np
import onnx
from onnx import numpy_helper

from scanward.daemon.ocr.layout.network import IMAGE_FEATURES

_ORIGINAL = "pymupdf/layout/resources/onnx/feature_imf1.onnx"
_FULL_SIDE = 300
_HALF_SIDE = 150


def with_half_size_maps(model: onnx.ModelProto) -> onnx.ModelProto:
    """Change each size that a map is enlarged to at the end."""
    for constant in model.graph.initializer:
        if np.array_equal(numpy_helper.to_array(constant), [_FULL_SIDE, _FULL_SIDE]):
            constant.CopyFrom(numpy_helper.from_array(np.array([_HALF_SIDE, _HALF_SIDE], np.int64), constant.name))
    for output in model.graph.output:
        for side in output.type.tensor_type.shape.dim[2:]:
            side.dim_value = _HALF_SIDE
    del model.graph.value_info[:]
    # These notes name the files of the machine on which the network was made.
    for node in model.graph.node:
        del node.metadata_props[:]
    return model


if __name__ == "__main__":
    original = distribution("pymupdf-layout").locate_file(_ORIGINAL)
    onnx.save(with_half_size_maps(onnx.load(str(original))), IMAGE_FEATURES)
