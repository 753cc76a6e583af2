"""Rebuilds the classifier's weights from the example phrases. Run it after changing them."""

from pathlib import Path

import numpy as np

from understanding.builtin.classifier import WEIGHTS_FILE, Label, features, softmax
from understanding.embedding import DEFAULT_MODEL, LocalEmbedder, Vectors

HERE = Path(__file__).parent
STEPS = 400
DECAY = 5e-5


def examples() -> list[tuple[str, Label]]:
    found = []
    for path in sorted((HERE / "examples").glob("*.txt")):
        for section in f"\n{path.read_text('utf-8')}".split("\n[")[1:]:
            label, _, lines = section.partition("]")
            found += [(line.strip(), Label(label)) for line in lines.splitlines() if line.strip()]
    return found


def fit(inputs: Vectors, labels: list[Label]) -> Vectors:
    """Softmax regression by gradient descent with momentum."""
    wanted = np.array([[label is each for each in Label] for label in labels], np.float32)
    weights = np.zeros((inputs.shape[1], len(Label)), np.float32)
    velocity = weights.copy()
    for _ in range(STEPS):
        gradient = inputs.T @ (softmax(inputs @ weights) - wanted) / len(inputs) + DECAY * weights
        velocity = 0.95 * velocity - 4 * gradient
        weights += velocity
    return weights


def main() -> None:
    texts, labels = map(list, zip(*examples(), strict=True))
    embedder = LocalEmbedder(DEFAULT_MODEL)
    embedder.load()
    np.savez_compressed(
        HERE / WEIGHTS_FILE,
        words=fit(features(texts, None), labels).astype(np.float16),
        words_and_meaning=fit(features(texts, embedder.encode(texts)), labels).astype(np.float16),
    )


if __name__ == "__main__":
    main()
