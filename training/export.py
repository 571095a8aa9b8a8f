"""Exporting a trained network as an int8 ONNX model, and the whitening of the reader's hidden states."""

from collections.abc import Iterable
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.fusion_options import FusionOptions
from onnxruntime.transformers.optimizer import optimize_model
from torch import Tensor, nn

from personagraph.models.reader import Reader
from personagraph.models.reader.windows import Window

# Added to each variance, as a share of their mean, so that whitening does not magnify noise.
SHRINKAGE = 0.1


class _FusedAttention(nn.Module):
    """Exports a layer's attention as onnxruntime's own operator, which is much quicker than its parts."""

    def __init__(self, attention: Any) -> None:
        super().__init__()
        parts = attention.query, attention.key, attention.value
        self.weight = nn.Parameter(torch.cat([part.weight for part in parts]).T.contiguous())
        self.bias = nn.Parameter(torch.cat([part.bias for part in parts]))
        self.heads = attention.num_attention_heads

    def forward(self, hidden: Tensor, *_: Any, **__: Any) -> tuple[Tensor, None]:
        return _AttentionOperator.apply(hidden, self.weight, self.bias, self.heads), None


class _AttentionOperator(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, hidden: Tensor, *__: Any) -> Tensor:
        return hidden.clone()  # tracing needs only the shape

    @staticmethod
    def symbolic(graph: Any, hidden: Any, weight: Any, bias: Any, heads: int) -> Any:
        return graph.op("com.microsoft::Attention", hidden, weight, bias, num_heads_i=heads).setType(
            hidden.type()
        )


def export(network: Any, inputs: list[str], outputs: list[str], path: Path) -> None:
    """Weights get seven bits, since eight overflow on processors without VNNI."""
    network = deepcopy(network)
    for layer in network.encoder.encoder.layer:
        layer.attention.self = _FusedAttention(layer.attention.self)
    sample = tuple(torch.ones((1, 9), dtype=torch.long) for _ in inputs)
    with TemporaryDirectory() as folder:
        draft = str(Path(folder, "float.onnx"))
        axes = {name: {1: "tokens"} for name in inputs}
        options: dict[str, Any] = {"dynamic_axes": axes, "opset_version": 17, "dynamo": False}
        torch.onnx.export(network, sample, draft, input_names=inputs, output_names=outputs, **options)
        fusions = FusionOptions("bert")
        fusions.enable_embed_layer_norm = False  # it needs a mask, and a single window has none
        optimize_model(draft, opt_level=0, optimization_options=fusions).save_model_to_file(draft)
        extra = {"DefaultTensorType": 1}  # float, for the fused operators whose types cannot be inferred
        quantize_dynamic(
            draft, path, per_channel=True, reduce_range=True, weight_type=QuantType.QInt8, extra_options=extra
        )


def fit_whitening(reader: Reader, windows: Iterable[Window]) -> np.ndarray:
    """For each of the two exported layers: its mean, above a matrix that evens out its variance."""
    hidden = np.vstack([reader.run(window)[-1][window.start : -1] for window in windows])
    fitted = []
    for layer in np.split(hidden, 2, axis=1):
        variances, axes = np.linalg.eigh(np.cov(layer.T))
        fitted.append(
            np.vstack([layer.mean(axis=0), axes / np.sqrt(variances + SHRINKAGE * variances.mean())])
        )
    return np.array(fitted, np.float16)
