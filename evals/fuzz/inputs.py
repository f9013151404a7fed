"""Damaged and stretched versions of valid samples. The same seed gives the same texts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from random import Random

_TOKEN = re.compile(r"\w+|\s|.", re.DOTALL)
_ODD = [
    *" \t\n\r\0\x0c\x1b\x85\xa0\u2028\u200b\u0301\ufeff\ud800\U0001f600²٣İß\\'\"`#%*./:;,=<>()[]{}-+",
    *(
        "\r\n",
        "..",
        "../",
        "-1",
        "0",
        "1e999",
        "9" * 30,
        "9" * 5000,
        "null",
        "[]",
        "{}",
        "[" * 300,
        "\\x",
        "\\N{",
    ),
]


class Mutator:
    def __init__(self, samples: Sequence[str]) -> None:
        self._samples = [_TOKEN.findall(sample) for sample in samples]

    def damaged(self, random: Random) -> str:
        """A sample in which one to four runs of tokens are dropped, repeated or replaced."""
        tokens = list(random.choice(self._samples))
        for _ in range(random.choice((1, 1, 2, 2, 3, 4))):
            start = random.randrange(len(tokens) + 1)
            end = start + random.choice((0, 0, 1, 1, 1, 2, 5, 20, len(tokens)))
            choices = (
                list[str](),
                tokens[start:end] * 2,
                self._run(random),
                self._run(random),
                [random.choice(_ODD)],
            )
            tokens[start:end] = random.choice(choices)
        return "".join(tokens)

    def shapes(self, random: Random) -> Iterator["Shape"]:
        """A part of a sample, or a character, repeated in place. The sample's rest may follow."""
        while True:
            tokens = random.choice(self._samples)
            start = random.randrange(len(tokens))
            end = start + random.choice((1, 1, 2, 3, 4, 6, 10, 20))
            head, unit, tail = ("".join(part) for part in (tokens[:start], tokens[start:end], tokens[end:]))
            kind = random.random()
            if kind < 0.2:
                unit = random.choice(" \n\t1a(\"'\\")
            elif kind < 0.35:
                head, _, line = head.rpartition("\n")
                head, unit = f"{head}\n", f"{line}{unit}{tail}".partition("\n")[0] + "\n"
            elif kind < 0.4:
                head, unit, tail = "", f"{head}{unit}{tail}\n", ""
            yield Shape(head, unit, random.choice((tail, tail, "?", "")), numbered=random.random() < 0.3)

    def _run(self, random: Random) -> list[str]:
        tokens = random.choice(self._samples)
        start = random.randrange(len(tokens))
        return tokens[start : start + random.choice((1, 1, 2, 3, 8, 30))]


@dataclass(frozen=True)
class Shape:
    """With `numbered`, each copy of `unit` has its own number, so that no cache or set can merge them."""

    head: str
    unit: str
    tail: str
    numbered: bool = False

    def text(self, size: int) -> str:
        digits = re.search(r"\d+", self.unit) if self.numbered else None
        if not digits:
            return self.head + self.unit * (size // len(self.unit) + 1) + self.tail
        before, after = self.unit[: digits.start()], self.unit[digits.end() :]
        copies = zip(count(100_000), range(size // (len(before + after) + 6) + 1))
        return self.head + "".join(f"{before}{number}{after}" for number, _ in copies) + self.tail

    def __str__(self) -> str:
        return f"{self.head[-40:]!a} + {self.unit[:80]!a} * n + {self.tail[:20]!a}"
