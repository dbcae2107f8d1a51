"""A one-layer character GPT in scalar code: python -m benchmarks.gpt

It trains through `fit` on short words from Python's own help pages, on both engines, and then makes up new ones.
"""

import random
import re
import time
from collections import Counter
from pydoc_data.topics import topics
from typing import Any

import numpy as np

import nn
from autograd.functions import dot, softmax, total

LETTERS = ".abcdefghijklmnopqrstuvwxyz"  # the full stop starts and ends a word
PLACES, SIZE, HEADS = 8, 16, 4


def words(count: int) -> list[str]:
    text = " ".join(topics[name] for name in sorted(topics))
    common = [word for word, _ in Counter(re.findall(rf"\b[a-z]{{3,{PLACES - 1}}}\b", text.lower())).most_common(count)]
    random.Random(0).shuffle(common)
    return common


def examples(some: list[str]) -> tuple[Any, Any]:
    """X has each word's letters so far. y has each next letter, and then each place's share of the word's loss."""
    rows = np.array([[LETTERS.index(letter) for letter in f".{word:.<{PLACES}}"] for word in some])
    shares = [[(place <= len(word)) / (len(word) + 1) for place in range(PLACES)] for word in some]
    return rows[:, :-1], np.hstack([rows[:, 1:], shares])


def normalised(x: list[Any]) -> list[Any]:
    scale = (dot(x, x) / len(x) + 1e-5) ** -0.5
    return [scale * x_i for x_i in x]


def added(x: list[Any], y: list[Any]) -> list[Any]:
    return [x_i + y_i for x_i, y_i in zip(x, y)]


class GPT(nn.Module):
    def __init__(self, seed: int = 0) -> None:
        chance = random.Random(seed)
        self.letters, self.places = nn.Embedding(len(LETTERS), SIZE, chance), nn.Embedding(PLACES, SIZE, chance)
        self.query, self.key, self.value, self.mix = (
            nn.Layer(SIZE, SIZE, "linear", bias=False, seed=chance) for _ in "qkvm"
        )
        self.think = nn.MLP(SIZE, [4 * SIZE, SIZE], bias=False, seed=chance)
        self.scores = nn.Layer(SIZE, len(LETTERS), "linear", bias=False, seed=chance)

    def forward(self, letters: Any) -> list[Any]:
        """For each place in turn, a score for each letter that might come next."""
        keys, values, scores, width = [], [], [], SIZE // HEADS
        for place, letter in enumerate(letters):
            x = added(self.letters(letter), self.places(place))
            seen = normalised(x)
            query, heard = self.query(seen), []
            keys.append(self.key(seen))
            values.append(self.value(seen))
            for start in range(0, SIZE, width):
                head = slice(start, start + width)
                attention = softmax([dot(query[head], key[head]) / width**0.5 for key in keys])
                heard += [dot(attention, [value[j] for value in values]) for j in range(start, start + width)]
            x = added(x, self.mix(heard))
            x = added(x, self.think(normalised(x)))
            scores += self.scores(normalised(x))
        return scores


def loss(scores: Any, targets: Any) -> Any:
    each = zip(scores.reshape(PLACES, -1), targets[:PLACES], targets[PLACES:])
    return total([share * nn.losses.softmax_cross_entropy(row, letter) for row, letter, share in each])


def sample(model: GPT, chance: random.Random) -> str:
    word = "."
    while len(word) <= PLACES - 1 and not word[1:].endswith("."):
        scores = model([LETTERS.index(letter) for letter in word])[-len(LETTERS) :]
        word += chance.choices(LETTERS, softmax([score.data / 0.7 for score in scores]))[0]
    return word.strip(".")


def trained(count: int, epochs: int, engine: str) -> tuple[GPT, nn.History, float]:
    """With the seconds that `fit` took for each word in each epoch, tracing included."""
    model, (X, y), start = GPT(), examples(words(count)), time.perf_counter()
    history = nn.fit(model, X, y, loss, epochs=epochs, batch_size=32, seed=0, engine=engine, progress=False)
    return model, history, (time.perf_counter() - start) / count / epochs


def main() -> None:
    best = {"auto": 1.0, "scalar": 1.0}
    for _ in range(3):
        (_, short, slow), (model, history, fast) = trained(64, 2, "scalar"), trained(1000, 5, "auto")
        best = {"auto": min(best["auto"], fast), "scalar": min(best["scalar"], slow)}
    gap = np.abs(np.subtract(short.loss, trained(64, 2, "auto")[1].loss)).max()
    if history.engine != "batched" or gap > 1e-9:
        raise SystemExit(f"the engines did different work: {history.reason or gap}")
    print(f"{len(model.parameters()):,} parameters; on 64 words for 2 epochs, the engines' losses differ by {gap:.0e}")
    print(f"1,000 words, 5 epochs: {5000 * best['auto']:.2f} s; loss {history.loss[0]:.2f} to {history.loss[-1]:.2f}")
    ours, theirs = 1000 * best["auto"], 1000 * best["scalar"]
    print(f"a word: {ours:.3f} ms batched and {theirs:.1f} ms row by row, which is {theirs / ours:.0f}x")
    chance = random.Random(0)
    print("made up:", *(sample(model, chance) for _ in range(12)))


if __name__ == "__main__":
    main()
