"""The binary64 FFT, and the passes of ffSampling and ffLDL. See docs/kernels/fpu.md."""

from falconet.kernels.contract import Contract

# The operations that need these functions bring their headers and their portable C.
KERNEL = Contract("fpu", (), lambda _: [])
