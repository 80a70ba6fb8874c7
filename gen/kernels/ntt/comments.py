"""What the generated assembly says of the transforms."""

CONTRACT = """

Requires: values in [0, q); a is word-aligned.
Ensures:  values in [0, q).
Timing:   no branch or address depends on a value."""
TRANSFORMS = {
    "ntt": (False, "NTT value i is a(psi^(2 rev(i) + 1))."),
    "inverse_ntt": (True, "The inverse of the NTT, the division by n included."),
}
OVERVIEW = """The number-theoretic transform modulo q = {q}, for n = {n}.

A factor w is held as the word nearest to 2^32 w/q. Its product with an integer, modulo 2^32,
is again such a fraction of q, with a small error. The high word of a fraction times q is the
reduced residue. The generator has checked every range and error."""
