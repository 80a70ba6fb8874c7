"""The scans of a verification, such as Decompress and the norm. See docs/kernels/signature.md."""

from falconet.kernels.contract import Contract, Setting
from falconet.kernels.parts import Part, common_files


def portable(_: Setting) -> list[Part]:
    files = [
        *common_files("codec", "decompress.c"),
        *common_files("verify", "norm.c"),
        *common_files("hash", "draws.c"),
    ]
    return [Part("signature_kernels", files, only_portable_c=True)]


KERNEL = Contract("signature_kernels", (), portable)
