"""Exports a sentence-transformers model, pooling included, to ONNX."""

from __future__ import annotations

import warnings
from pathlib import Path
from typing import Any

from brain_cli.encoders import probes
from brain_cli.encoders.manifest import Role


def export(role: Role, model: Any, target: Path) -> None:
    """The exported model takes one unpadded text, so it needs no attention mask."""
    import torch

    sample = model.preprocess([probes.ANSWERS[0] if role == "embedder" else probes.PAIRS[0]])
    names = [name for name in ("input_ids", "token_type_ids") if name in sample]
    output = "sentence_embedding" if role == "embedder" else "scores"

    def forward(*inputs: Any) -> Any:
        features = dict(zip(names, inputs, strict=True), attention_mask=torch.ones_like(inputs[0]))
        return model(features | {"modality": "text"})[output]

    wrapper = torch.nn.Module()
    wrapper.model = model
    wrapper.forward = forward
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            wrapper.eval(),
            tuple(sample[name] for name in names),
            str(target),
            input_names=names,
            output_names=["output"],
            dynamic_axes={name: {1: "tokens"} for name in names},
            opset_version=17,
            dynamo=False,
        )


def fuse(source: Path, target: Path, heads: int, width: int) -> None:
    """Make each BERT attention block one operator, which loads and runs faster."""
    import onnx
    from onnxruntime.transformers import fusion_options, optimizer

    options = fusion_options.FusionOptions("bert")
    # These others are slower on a CPU, or keep a layer from being quantised.
    options.enable_skip_layer_norm = options.enable_bias_skip_layer_norm = False
    options.enable_bias_gelu = options.enable_embed_layer_norm = False
    model = optimizer.optimize_model(str(source), "bert", heads, width, options, opt_level=0).model
    model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    onnx.save(model, target)


def quantise(source: Path, target: Path) -> None:
    from onnx import TensorProto
    from onnxruntime.quantization import QuantType, quantize_dynamic

    # Seven-bit weights cannot overflow on processors that lack VNNI.
    quantize_dynamic(
        source,
        target,
        weight_type=QuantType.QInt8,
        per_channel=True,
        reduce_range=True,
        extra_options={"DefaultTensorType": TensorProto.FLOAT},
    )


def optimise(source: Path, target: Path) -> None:
    """Fuse operators once, instead of at each start."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(target)
    # Weights in a file of their own are mapped, which halves the time to load them.
    weights = "session.optimized_model_external_initializers_file_name"
    target.with_suffix(".weights").unlink(missing_ok=True)
    options.add_session_config_entry(weights, target.with_suffix(".weights").name)
    onnxruntime.InferenceSession(
        str(source),
        options,
        providers=["CPUExecutionProvider"],
        # On a CPU this fused operator takes five times as long as the two that it replaces.
        disabled_optimizers=["SkipLayerNormFusion"],
    )
