"""Writes a publisher's safetensors weights as an 8-bit CTranslate2 model, without PyTorch."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from ctranslate2.specs.common_spec import EmbeddingsMerge
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

Weights = dict[str, NDArray[np.float32]]


def _linear(spec: Any, weights: Weights, *names: str) -> None:
    """Several names are fused into one layer. Whisper's key projection has no bias."""
    matrices = [weights[f"{name}.weight"] for name in names]
    biases = [
        weights.get(f"{name}.bias", np.zeros(len(m), np.float32)) for name, m in zip(names, matrices, strict=True)
    ]
    spec.weight, spec.bias = np.concatenate(matrices), np.concatenate(biases)


def _norm(spec: Any, weights: Weights, name: str) -> None:
    spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]


def _whisper_stack(stack: Any, weights: Weights, prefix: str) -> None:
    stack.position_encodings.encodings = weights[f"{prefix}.embed_positions.weight"]
    _norm(stack.layer_norm, weights, f"{prefix}.layer_norm")
    for index, layer in enumerate(stack.layer):
        name = f"{prefix}.layers.{index}"
        _linear(layer.self_attention.linear[0], weights, *(f"{name}.self_attn.{part}_proj" for part in "qkv"))
        _linear(layer.self_attention.linear[1], weights, f"{name}.self_attn.out_proj")
        _norm(layer.self_attention.layer_norm, weights, f"{name}.self_attn_layer_norm")
        if prefix.endswith("decoder"):
            for linear, parts in zip(layer.attention.linear, (["q"], ["k", "v"], ["out"]), strict=True):
                _linear(linear, weights, *(f"{name}.encoder_attn.{part}_proj" for part in parts))
            _norm(layer.attention.layer_norm, weights, f"{name}.encoder_attn_layer_norm")
        _linear(layer.ffn.linear_0, weights, f"{name}.fc1")
        _linear(layer.ffn.linear_1, weights, f"{name}.fc2")
        _norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")


def whisper(source: Path, weights: Weights, config: dict[str, Any]) -> Any:
    sizes = ("encoder_layers", "encoder_attention_heads", "decoder_layers", "decoder_attention_heads")
    spec = specs.WhisperSpec(*(config[size] for size in sizes))
    _linear(spec.encoder.conv1, weights, "model.encoder.conv1")
    _linear(spec.encoder.conv2, weights, "model.encoder.conv2")
    _whisper_stack(spec.encoder, weights, "model.encoder")
    _whisper_stack(spec.decoder, weights, "model.decoder")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["model.decoder.embed_tokens.weight"]
    generation = json.loads((source / "generation_config.json").read_text("utf-8"))
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.config.alignment_heads = generation.get("alignment_heads", [])
    return spec


def encoder(_source: Path, weights: Weights, config: dict[str, Any]) -> Any:
    """A BERT-shaped sentence encoder."""
    stack = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=EmbeddingsMerge.ADD,
    )
    stack.scale_embeddings = False
    stack.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    stack.embeddings[1].weight = weights["embeddings.token_type_embeddings.weight"]
    stack.position_encodings.encodings = weights["embeddings.position_embeddings.weight"]
    _norm(stack.layernorm_embedding, weights, "embeddings.LayerNorm")
    for index, layer in enumerate(stack.layer):
        name = f"encoder.layer.{index}"
        parts = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        _linear(layer.self_attention.linear[0], weights, *parts)
        _linear(layer.self_attention.linear[1], weights, f"{name}.attention.output.dense")
        _norm(layer.self_attention.layer_norm, weights, f"{name}.attention.output.LayerNorm")
        _linear(layer.ffn.linear_0, weights, f"{name}.intermediate.dense")
        _linear(layer.ffn.linear_1, weights, f"{name}.output.dense")
        _norm(layer.ffn.layer_norm, weights, f"{name}.output.LayerNorm")
    spec = specs.TransformerEncoderModelSpec(stack)
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    return spec


def _tune(weights: Weights, tuning: Path) -> None:
    """The file is written by training/network.py."""
    with np.load(tuning) as saved:
        for key in saved.files:
            form, _, name = key.partition(".")
            if form == "whole":
                weights[name] = saved[key]
            elif form == "steps":
                weights[name] = (weights[name] + saved[key] * saved[f"step.{name}"]).astype(np.float32)


def convert(kind: str, source: Path, target: Path, tuning: Path | None = None) -> None:
    config = json.loads((source / "config.json").read_text("utf-8"))
    weights = {name: np.asarray(each, np.float32) for name, each in load_file(source / "model.safetensors").items()}
    if tuning:
        _tune(weights, tuning)
    spec = {"whisper": whisper, "encoder": encoder}[kind](source, weights, config)
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    tokens = {number: token for token, number in tokenizer.get_vocab().items()}
    spec.register_vocabulary([tokens.get(number, f"<unused{number}>") for number in range(config["vocab_size"])])
    spec.validate()
    spec.optimize(quantization="int8")
    target.mkdir(parents=True)
    spec.save(str(target))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        if (source / name).is_file():
            shutil.copyfile(source / name, target / name)


if __name__ == "__main__":
    convert(sys.argv[1], *map(Path, sys.argv[2:]))
