"""The fields of a public key, for every instruction set."""

from falconet.asm import Reg
from falconet.kernels.ntt.arithmetic import K
from falconet.kernels.signature.idioms import Idioms
from falconet.spec.scheme import Scheme

FIELD_BITS = 14
BOTH_LANES = 0x10001


def unpack_residues(k: K, idioms: type[Idioms[K]], scheme: Scheme, n: int) -> None:
    """Read n fields of 14 bits. Returns 0 if all are below q.

    Seven bytes make four fields, and two fields a word. Adding 2^15 - q to each half of that word
    sets the half's top bit just if its field is too large.
    """
    out, source = k.arguments("h", "bytes")
    on, from_top = idioms(k), scheme.bit_order == "msb"
    mask = k.constant((1 << FIELD_BITS) - 1 << 16, comment="the upper field")
    gap = k.constant(((1 << 15) - scheme.q) * BOTH_LANES, comment="2^15 - q, twice")
    seen, end = k.mov(0), k.add(out, 2 * n)

    def store_pair(word: Reg) -> None:
        """The word starts with the two fields."""
        upper = on.and_shifted(mask, word, 2 * FIELD_BITS - 16 if from_top else 16 - FIELD_BITS)
        lower = word if from_top else k.lsl(word, 32 - FIELD_BITS)
        pair = on.or_shifted(upper, lower, FIELD_BITS - 32)
        k.str(pair, out, post=4)
        k.orr(seen, k.add(pair, gap), into=seen)

    with k.repeat_while("ne", out, end):
        first = [k.ldrb(source, offset) for offset in range(4)]
        word = first[0]
        for index, byte in enumerate(first[1:], start=1):
            word = (
                on.or_shifted(byte, word, 8) if from_top else on.or_shifted(word, byte, 8 * index)
            )
        store_pair(word)
        rest = [k.ldrb(source, offset) for offset in range(4, 7)]
        word = k.lsl(first[3], 28) if from_top else k.lsr(first[3], 4)
        for index, byte in enumerate(rest):
            word = on.or_shifted(word, byte, 20 - 8 * index if from_top else 4 + 8 * index)
        store_pair(word)
        k.add(source, 7, into=source)
    k.returns(k.lsr(on.or_shifted(seen, seen, 16), 31))
