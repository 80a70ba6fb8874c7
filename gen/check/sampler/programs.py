"""The probe's two programs: one with the library under test, one with a portable host build.

Both need a folder in which "whole" is built.
"""

import platform
from pathlib import Path

from falconet.build.folder import BuildFolder
from falconet.build.helpers import SHARED, helper_program, included_by
from falconet.build.toolchain import whole_archive
from falconet.check.sampler.probe import CALLS
from falconet.emit.library_files import (
    firmware_sources,
    library_sources,
    public_calls,
    public_headers,
)
from falconet.emit.prefix import with_prefix
from falconet.files import write_texts
from falconet.plan.avx2 import SIMD
from falconet.plan.planner import Plan, plan_library
from falconet.spec.files import parse_spec

HERE = Path(__file__).resolve().parent
SIGNER_LINE = '#include "signers/binary64.h"\n'
NATIVE_MACHINES = ("x86_64", "aarch64", "arm64")


def _probe_sources(plan: Plan) -> dict[str, str]:
    name = "external" if plan.spec.sampler == "external" else plan.spec.signer
    signer = (HERE / "signers" / f"{name}.h").read_text(encoding="utf-8")
    probe = (HERE / "probe.c").read_text(encoding="utf-8").replace(SIGNER_LINE, signer)
    files = {"probe.c": probe}
    for header in included_by(signer):
        if (shared := HERE / "signers" / header).is_file():
            files[header] = shared.read_text(encoding="utf-8")
    return {name: with_prefix(text, plan.spec.prefix) for name, text in files.items()}


def link_with_build(folder: BuildFolder, scratch: Path) -> Path:
    """The build's own archive with the probe, by the build's own toolchain.

    So any compiler, flags and calling convention carry over. Under link-time optimisation the
    probe's calls keep the sampler's functions, which the program `whole` may have inlined away.
    """
    plan, toolchain = folder.plan, folder.toolchain
    firmware = firmware_sources(plan)
    hooks = {name: (folder.path / name).read_text(encoding="utf-8") for name in firmware["hooks"]}
    files = _probe_sources(plan) | hooks | firmware["probe"]
    write_texts(scratch, files)
    objects = {scratch / name: scratch / f"{name}.o" for name in files if name.endswith(".c")}
    for source, output in objects.items():
        toolchain.compile(source, output, plan.optimization, f"-I{folder.path}")
    image = scratch / folder.program("whole").name
    inputs = [*objects.values(), *whole_archive(folder.archive)]
    toolchain.link_image(inputs, image, plan.optimization, [*CALLS, *public_calls(plan)])
    return image


def portable_plan(plan: Plan) -> Plan:
    """A portable signer for the host: all that decides a signature's bits, and nothing else."""
    keys = plan.spec.model_dump(
        include={"scheme", "degree", "format", "signer", "sampler", "prefix"}
    )
    keys |= {"target": "host", "operations": ["sign"], "insecure": True}
    keys["kernels"] = {SIMD: "portable"}
    if platform.machine() not in NATIVE_MACHINES:
        keys["kernels"]["binary64"] = "c"
    return plan_library(parse_spec(keys), self_test=False)


def _compiled(plan: Plan) -> dict[str, str]:
    """With the stand-in for an external sampler, if there is one."""
    return library_sources(plan) | firmware_sources(plan)["hooks"]


def build_portable(folder: BuildFolder, portable: Plan) -> Path:
    """A shared library, kept in the cache under the digest of all that it is made from."""
    files = public_headers(portable) | _compiled(portable)
    # Where both plans name the same source, take the very file that the build compiled.
    for name, text in _compiled(folder.plan).items():
        if files.get(name) == text:
            files[name] = (folder.path / name).read_text(encoding="utf-8")
    files |= _probe_sources(portable)
    counting = (HERE / "trials.c").read_text(encoding="utf-8")
    files[portable.symbol("declassify.c")] = with_prefix(counting, portable.spec.prefix)
    files["portable.c"] = "".join(f'#include "{name}"\n' for name in files if name.endswith(".c"))
    return helper_program("portable.so", files, ["-std=c99", "-O2", *SHARED, "portable.c"])
