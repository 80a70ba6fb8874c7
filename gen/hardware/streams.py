"""Byte streams for the sampler: read as the signer reads them, or written to steer each trial."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from falconet.hardware.model import BEREXP_BYTES, CANDIDATE_BYTES, FALCON_BUFFER_BYTES, Model

CHACHA_CONSTANT = b"expand 32-byte k"
CHACHA_BLOCKS = 8
HALF_WORD = (1 << 32) - 1


class Request(NamedTuple):
    first_centre: int
    second_centre: int
    kappa: int


def _gap(model: Model, position: int) -> int:
    """The bytes that are passed over before a trial."""
    offset, limit = position % FALCON_BUFFER_BYTES, model.layout.discard_from
    return FALCON_BUFFER_BYTES - offset if limit is not None and offset >= limit else 0


def _berexp_bytes_read(random: int, threshold: int) -> int:
    """BerExp reads up to and including the first byte that differs from the threshold's."""
    return min(BEREXP_BYTES, BEREXP_BYTES + 1 - ((random ^ threshold).bit_length() + 7) // 8)


@dataclass
class Script:
    """A stream that is written a trial at a time."""

    model: Model
    data: bytearray = field(default_factory=bytearray)

    def trial(self, centre: int, kappa: int, uniform: int, b: int, miss: int) -> bool:
        """Add a trial whose BerExp bytes are the threshold plus `miss`. True if it is accepted."""
        layout = self.model.layout
        threshold = self.model.threshold(centre, kappa, self.model.basesampler(uniform), b)
        random = min(max(threshold + miss, 0), (1 << 8 * BEREXP_BYTES) - 1)
        candidate = uniform << layout.uniform_low | b << layout.b_bit
        self.data += bytes(_gap(self.model, len(self.data)))
        self.data += candidate.to_bytes(CANDIDATE_BYTES, "little")
        self.data += random.to_bytes(BEREXP_BYTES, "big")[: _berexp_bytes_read(random, threshold)]
        return random < threshold


def samples_from(model: Model, requests: Sequence[Request], data: bytes) -> tuple[list[int], int]:
    """Both samples of each request, and how many bytes they take."""
    layout, position = model.layout, 0
    samples = []
    for centre, kappa in ((centre, r.kappa) for r in requests for centre in r[:2]):
        while True:
            start = position + _gap(model, position)
            position = start + CANDIDATE_BYTES
            if position + BEREXP_BYTES > len(data):
                raise ValueError("the stream ends before the last sample")
            candidate = int.from_bytes(data[start:position], "little")
            z0 = model.basesampler(candidate >> layout.uniform_low & (1 << layout.uniform_bits) - 1)
            b = candidate >> layout.b_bit & 1
            threshold = model.threshold(centre, kappa, z0, b)
            random = int.from_bytes(data[position : position + BEREXP_BYTES], "big")
            position += _berexp_bytes_read(random, threshold)
            if random < threshold:
                samples.append(z0 + 1 if b else -z0)
                break
    return samples, position


def words_of(data: bytes) -> list[int]:
    return [int.from_bytes(data[i : i + 4], "little") for i in range(0, len(data), 4)]


def chacha_stream(seed: bytes, buffers: int) -> bytes:
    """Falcon's stream for 48 bytes of key and nonce, followed by 8 of a counter."""
    fixed, counter = CHACHA_CONSTANT + seed[:40], int.from_bytes(seed[48:56], "little")
    tail = int.from_bytes(seed[40:48], "little")
    blocks = [
        _chacha_block(words_of(fixed + (tail ^ (counter + i) % 2**64).to_bytes(8, "little")))
        for i in range(CHACHA_BLOCKS * buffers)
    ]
    return b"".join(
        word.to_bytes(4, "little")
        for first in range(0, len(blocks), CHACHA_BLOCKS)
        for words in zip(*blocks[first : first + CHACHA_BLOCKS], strict=True)
        for word in words
    )


def _chacha_block(start: list[int]) -> list[int]:
    x = list(start)
    for number in range(20):
        for column in range(4):
            a, b, c, d = (4 * row + (column + row * (number % 2)) % 4 for row in range(4))
            steps = ((a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7))
            for total, addend, mixed, turn in steps:
                x[total] = x[total] + x[addend] & HALF_WORD
                bits = x[mixed] ^ x[total]
                x[mixed] = (bits << turn | bits >> 32 - turn) & HALF_WORD
    return [word + first & HALF_WORD for word, first in zip(x, start, strict=True)]
