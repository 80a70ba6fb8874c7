"""The AVX2 kernels of signing."""

from collections.abc import Mapping

from falconet.kernels.avx2 import chacha, fft, squeeze, tree, trials
from falconet.kernels.avx2.builder import Module
from falconet.kernels.parts import Part, Table
from falconet.spec.model import Spec
from falconet.tables import gaussian
from falconet.tables.fft import roots


def parts(spec: Spec, kernels: Mapping[str, str]) -> list[Part]:
    if "sign" not in spec.operations:
        return []
    found = [_by_hand("small_keys", "Secret keys.", "decode_small", "ntt_of_small", "ntt_invert")]
    if spec.format != "ct":
        found.append(_by_hand("wide_compress", "Signatures.", "body_overflows", "encode_body"))
    if "chacha" in kernels:
        found.append(Part("chacha", avx2=chacha.describe()))
    if spec.signer == "binary64" and kernels["binary64"] == "native":
        if "chacha" not in kernels:
            module = squeeze.describe(external_keccak=kernels["keccak"] == "external")
            found.append(Part("squeeze", avx2=module))
        found += _binary64_signer(spec, "chacha" if "chacha" in kernels else "shake")
    return found


def _files(*names: str) -> list[str]:
    return [f"host/avx2/falconet_{name}.h" for name in names]


def _by_hand(name: str, doc: str, *replaced: str) -> Part:
    module = Module(doc, [f"falconet_{name}.h"], [f"falconet_{call}" for call in replaced])
    return Part(name, _files(name), avx2=module)


def _binary64_signer(spec: Spec, source: str) -> list[Part]:
    return [
        Part("roots_avx2", tables=[_roots(spec.logn)]),
        Part("fft", _files("lanes"), avx2=fft.describe(spec.logn, spec.definition.q)),
        *_trials(spec, source),
        Part("tree", _files("trial_queue"), avx2=tree.describe()),
        _by_hand(
            "wide_ffsampling", "ffSampling and ffLDL.", "ffsampling", "ffsampling_stored", "ffldl"
        ),
        _by_hand("short_vector", "The end of an attempt.", "short_vector"),
    ]


def _roots(logn: int) -> Table:
    omega = roots(logn)
    layers = (omega[1 << layer : 3 << (layer - 1)] for layer in range(1, logn))
    words = [0, 0, *(part for layer in layers for root in layer for part in root)]
    return Table("avx2_roots", "uint64_t", words, "falconet_root for each index from 1 on.")


def _trials(spec: Spec, source: str) -> list[Part]:
    entries, bits = gaussian.base_table(spec.definition), spec.definition.base_table_bits
    if source == "chacha":
        module_keys = {"uniform_bits": bits, "b_bit": bits}
    else:
        # The sign bit b is the lowest bit. With the entries doubled, it changes no comparison.
        entries = tuple(2 * entry for entry in entries)
        module_keys = {"uniform_bits": bits + 1, "b_bit": 0}
    doc = "The base table less one: 3 words an entry, lowest first, top bits flipped, 8 copies."
    return [
        Part(
            "trials_avx2",
            [f"host/avx2/{source}/falconet_blocks.h"],
            tables=[Table("avx2_base", "uint32_t", trials.base_limbs(entries), doc)],
        ),
        Part(
            "trials", avx2=trials.describe(entries, spec.definition.exp_coefficients, **module_keys)
        ),
    ]
