"""Rebuilds the default model's whitening from the example phrases.

Stored vectors depend on it, so a release that changes it must also clear `memories.embedding_model`.
"""

from pathlib import Path

import numpy as np

from training import examples
from understanding import embedding

STRENGTH = 0.8
FLOOR = 60  # directions weaker than this one are mostly noise, and are not raised further


def main() -> None:
    embedder = embedding.LocalEmbedder(embedding.DEFAULT_MODEL)
    embedder.load()
    phrases = [each.text for path in sorted(examples.FOLDER.glob("*_phrases.*")) for each in examples.read(path)]
    vectors = embedder.encode(phrases)
    mean = vectors.mean(axis=0)
    _, spread, directions = np.linalg.svd(vectors - mean, full_matrices=False)
    matrix = directions.T / (spread + spread[FLOOR]) ** STRENGTH
    path = Path(embedding.__file__).with_name(embedding.WHITENING_FILE)
    np.savez_compressed(path, mean=mean.astype(np.float16), matrix=matrix.astype(np.float16))


if __name__ == "__main__":
    main()
