"""ChaCha20, from which Falcon's sampler draws its bytes. See docs/kernels/fixed.md."""

from falconet.kernels.contract import Contract, Setting
from falconet.kernels.parts import Part, common_files


def portable(_: Setting) -> list[Part]:
    return [Part("chacha", common_files("sampler/chacha", "chacha.c"), only_portable_c=True)]


KERNEL = Contract("chacha", common_files("sampler/chacha", "random.h"), portable)
