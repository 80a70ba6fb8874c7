"""What ChaCha20's implementations share: its block function, and the layout of falconet_random."""

BLOCKS = 8
DOUBLE_ROUNDS = 10
CONSTANT = b"expand 32-byte k"
CONSTANTS = [int.from_bytes(CONSTANT[i : i + 4], "little") for i in range(0, 16, 4)]
# The words of each quarter round: four columns, then four diagonals. In this order, the last column
# and the first diagonal share their word of row c.
QUARTER_ROUNDS = [
    (i, 4 + (i + slant) % 4, 8 + (i + 2 * slant) % 4, 12 + (i + 3 * slant) % 4)
    for i, slant in [(i, 0) for i in range(4)] + [(i % 4, 1) for i in range(1, 5)]
]
# Offsets in falconet_random.
KEY, COUNTER, OFFSET = 512, 560, 568
DOC = """Eight interleaved blocks of ChaCha20. falconet_random.h states the contract.

No branch or address depends on the key or the counter."""
