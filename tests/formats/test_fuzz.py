"""Every input ends in a result or in one clear line."""

import random
import re

import pytest

import exactrelu as er

TOKEN = re.compile(r'"[^"]*"|[\w.+-]+|\s+|.')
PIECES = [
    *'[]{}(),:;/*-+"\n\0\x1b٣',
    *["0", "-1", "1.5", "1e999999999", "99999999999", "1/0", "NaN", "inf", "null", "true"],
    *['""', "[]", "{}", "[[]]", "()", '{"0": 1}', '{"a": 1, "a": 1}', '"box"', '"space"'],
    *["not", "or", "and", "=", "!=", "X_0", "X_9", "Y_0", "X[", "X[1]", "(* 0 X_0)", "(- Y_0)"],
]
VERSION_2 = """(declare-network f (declare-input X Real [2]) (declare-output Y Real []))
(assert (and (<= 0 X[0] 1) (not (> (+ X[1] (* 2 X[0])) (- 3)))))"""


def mutated(text, rng):
    tokens = TOKEN.findall(text)
    for _ in range(rng.choice([1, 1, 2, 4])):
        start = rng.randrange(len(tokens))
        end = start + rng.choice([0, 1, 1, 1, 1, 3, 7])
        tokens[start:end] = [rng.choice(["", rng.choice(tokens), *rng.choices(PIECES, k=3)])]
    return "".join(tokens)


@pytest.mark.parametrize("rounds", [1000, pytest.param(50_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("network-v1.json", er.load),
        ("clipped.nnet", er.load),
        ("domain-v1.json", er.load_domain),
        ("union.vnnlib", er.load_domain),
        ("version-2.vnnlib", er.load_domain),
    ],
)
def test_mutations(samples, write, name, read, rounds):
    text = VERSION_2 if name == "version-2.vnnlib" else (samples / name).read_text()
    rng = random.Random(name)
    messages = []
    for _ in range(rounds):
        path = write(name, mutated(text, rng))
        try:
            read(path)
        except er.InputError as error:
            messages.append(str(error))
        path.unlink()  # Overwriting would wait for the disk.
    assert 0 < len(messages) < rounds
    assert [m for m in messages if not (m.startswith(f"{path}: ") and m.isprintable())] == []
