"""Whisper weights as OpenAI and fine-tuners publish them, rewritten for CTranslate2.

CTranslate2's own converter needs PyTorch and Transformers: gigabytes, to rename some arrays.
"""

from __future__ import annotations

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file
from tokenizers import Tokenizer

WEIGHTS = "model.safetensors"
COPIED = ("tokenizer.json", "preprocessor_config.json")
FILES = (WEIGHTS, "config.json", "generation_config.json", *COPIED)


def convert(source: Path, target: Path) -> None:
    """Write the checkpoint in the folder `source` to the folder `target`, in 8 bits."""
    config = json.loads((source / "config.json").read_bytes())
    generation = json.loads((source / "generation_config.json").read_bytes())
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _fill(spec, load_file(source / WEIGHTS))

    ids = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)[: config["vocab_size"]]
    times = [f"<|{n * 0.02:.2f}|>" for n in range(config["vocab_size"] - len(tokens))]
    spec.register_vocabulary(tokens + times)
    spec.config.suppress_ids = generation.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = generation.get("begin_suppress_tokens") or []
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.config.alignment_heads = generation.get("alignment_heads", [])

    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    for name in COPIED:
        shutil.copyfile(source / name, target / name)


def _fill(spec: Any, arrays: dict[str, Any]) -> None:
    def array(name: str) -> Any:
        return arrays[f"model.{name}"].astype(np.float32, copy=False)

    def linear(layer: Any, *names: str) -> None:
        """Several projections become one. A key's projection has no bias."""
        weights = [array(f"{name}.weight") for name in names]
        biases = [
            np.zeros(len(weight), np.float32) if name.endswith("k_proj") else array(f"{name}.bias")
            for name, weight in zip(names, weights, strict=True)
        ]
        layer.weight, layer.bias = np.concatenate(weights), np.concatenate(biases)

    def norm(layer: Any, name: str) -> None:
        layer.gamma, layer.beta = array(f"{name}.weight"), array(f"{name}.bias")

    def attention(layer: Any, name: str, *groups: str) -> None:
        norm(layer.layer_norm, f"{name}_layer_norm")
        for part, group in zip(layer.linear, groups, strict=True):
            linear(part, *(f"{name}.{projection}_proj" for projection in group.split()))

    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = array("decoder.embed_tokens.weight")
    spec.decoder.projection.weight = spec.decoder.embeddings.weight
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.position_encodings.encodings = array(f"{side}.embed_positions.weight")
        norm(stack.layer_norm, f"{side}.layer_norm")
        for n, layer in enumerate(stack.layer):
            name = f"{side}.layers.{n}"
            attention(layer.self_attention, f"{name}.self_attn", "q k v", "out")
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "k v", "out")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
