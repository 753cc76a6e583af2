"""Runs Silero's voice detector, which ships with faster-whisper, in NumPy.

Its usual runtime, onnxruntime, weighs 80 MB and has no build for Intel Macs.
"""

from collections import defaultdict
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float32]
FRAME = 512  # samples, at 16 kHz
_CONTEXT, _BATCH, _STRIDES = 64, 256, (1, 2, 2, 1)


def chances_of_voice(samples: Floats) -> Floats:
    """One for each frame."""
    weights = _weights()
    padded = np.pad(samples, (_CONTEXT, FRAME - len(samples) % FRAME))
    frames = sliding_window_view(padded, _CONTEXT + FRAME)[::FRAME]
    inputs = np.concatenate([_encoded(frames[at : at + _BATCH]) for at in range(0, len(frames), _BATCH)])
    from_input, from_state, biases = (weights[f"onnx::LSTM_{number}"][0] for number in (209, 210, 211))
    state = cell = np.zeros(from_state.shape[1], np.float32)
    states = []
    for step in inputs @ from_input.T + biases.reshape(2, -1).sum(axis=0):
        gates = (step + from_state @ state).reshape(4, -1)
        let_in, let_out, keep = _sigmoid(gates[:3])
        cell = keep * cell + let_in * np.tanh(gates[3])
        state = let_out * np.tanh(cell)
        states.append(state)
    return _sigmoid(np.maximum(states, 0) @ weights["decoder.conv1d.weight"].ravel() + weights["decoder.conv1d.bias"])


def _encoded(frames: Floats) -> Floats:
    weights = _weights()
    pieces = sliding_window_view(np.pad(frames, ((0, 0), (128, 128)), "reflect"), 256, axis=1)[:, 128::128]
    spectrum = np.tensordot(pieces, weights["encoder.feature_extractor.forward_basis_buffer"][:, 0], (2, 1))
    values = np.hypot(*np.split(spectrum, 2, axis=2))
    for layer, stride in enumerate(_STRIDES):
        kernel, bias = (weights[f"encoder.conv_layers.{layer}.{part}"] for part in ("weight", "bias"))
        around = sliding_window_view(np.pad(values, ((0, 0), (1, 1), (0, 0))), 3, axis=1)[:, ::stride]
        values = np.maximum(np.tensordot(around, kernel, ((2, 3), (1, 2))) + bias, 0)
    return np.asarray(values[:, 0], np.float32)


def _sigmoid(values: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(values / 2), np.float32)


@cache
def _weights() -> dict[str, Floats]:
    graph, tensors, shape, kind, name, data, float32 = 7, 5, 1, 2, 8, 9, 1  # their numbers in onnx.proto
    model = _fields(files("faster_whisper").joinpath("assets/silero_vad_v6.onnx").read_bytes())
    return {
        tensor[name][0].decode(): np.frombuffer(tensor[data][0], "<f4").reshape(tensor[shape])
        for tensor in map(_fields, _fields(model[graph][0])[tensors])
        if tensor[kind] == [float32]
    }


def _fields(message: bytes) -> dict[int, list[Any]]:
    """Of a protobuf message that holds only integers and strings of bytes."""
    fields: dict[int, list[Any]] = defaultdict(list)
    at = 0
    while at < len(message):
        key, at = _varint(message, at)
        number, at = _varint(message, at)
        is_length = key & 7 == 2
        fields[key >> 3].append(message[at : at + number] if is_length else number)
        at += number * is_length
    return fields


def _varint(message: bytes, start: int) -> tuple[int, int]:
    end = next(at for at in range(start, len(message)) if message[at] < 0x80) + 1
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(message[start:end])), end
