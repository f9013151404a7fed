"""Converts a Transformers model to CTranslate2 int8: `python -m THIS_MODULE SOURCE TARGET`."""

import sys
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray


def quantize(weight: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Return int8 rows and their scales. No weight, and no sum of two neighbours, passes 128 in size.

    Without VNNI, an x86 processor adds neighbouring products of a byte and a weight in 16 bits, and clips
    the sum. On CTranslate2's own scaling, that turns a model with large activations into noise.
    """
    neighbours = np.abs(weight[:, 1:] + weight[:, :-1]).max(axis=1, initial=0)
    peak = np.maximum(np.abs(weight).max(axis=1), neighbours)
    scale = (127 / np.maximum(peak, 1e-20)).astype(np.float32)
    return np.rint(weight * scale[:, None]).astype(np.int8), scale


def convert(source: str, target: str) -> None:
    """Write the model in `source` to the new folder `target`."""
    specs = import_module("ctranslate2.specs.model_spec")
    converter = import_module("ctranslate2.converters").TransformersConverter(source)

    def visit(layer: Any, name: str, value: Any) -> None:
        if name.endswith("/weight") and hasattr(layer, "weight_scale"):
            matrix = import_module("torch").as_tensor(value).detach()
            if matrix.is_floating_point() and matrix.dim() == 2:
                layer.weight, layer.weight_scale = quantize(matrix.float().numpy())

    # The converter has no public step between reading a model and quantising it.
    spec = converter._load()
    specs.visit_spec(spec, visit)
    converter._load = lambda: spec
    converter.convert(target)


if __name__ == "__main__":
    convert(*sys.argv[1:])
