"""Makes the libraries that Falconet itself signs and verifies with.

Their first use must be quick. So each holds one operation, and is compiled as one file, without
Meson. A compiler does not inline the external functions of a shared library into each other, so
the code stays close to that of a build through Meson.
"""

import json
import sys
from dataclasses import asdict
from pathlib import Path

from falconet.build import tools
from falconet.build.folder import SELF_TEST_SECONDS
from falconet.build.helpers import SHARED
from falconet.build.toolchain import Toolchain
from falconet.emit.library_files import library_sources, public_headers
from falconet.errors import BuildError, SetupError
from falconet.files import write_texts
from falconet.plan.planner import plan_library
from falconet.spec.files import parse_spec

# The symbol of a string that gives the sizes of the library's buffers, as JSON.
SIZES = "falconet_sizes_as_json"
_SELF_TEST = """
import ctypes, json, sys
library = ctypes.CDLL(sys.argv[1])
sizes = json.loads(ctypes.c_char_p.in_dll(library, sys.argv[2]).value)
sys.exit(library.falconet_self_test((ctypes.c_uint64 * (sum(sizes.values()) // 8))()))
"""


def host_sources(choices: dict[str, object]) -> dict[str, str]:
    """The files of the host library with these keys in its spec. all.c includes the others."""
    plan = plan_library(parse_spec(choices | {"target": "host", "insecure": True}))
    files = public_headers(plan) | library_sources(plan)
    lines = [f'#include "{name}"' for name in files if name.endswith(".c")]
    lines.append(f"const char *const {SIZES} = {json.dumps(json.dumps(asdict(plan.sizes)))};")
    return files | {"all.c": "\n".join(lines) + "\n"}


def build_host_library(files: dict[str, str], level: str, library: Path) -> None:
    """Raises SetupError unless the library passes its known answers.

    They run in another process, since miscompiled code may crash or never end.
    """
    toolchain = Toolchain()
    write_texts(library.parent, files)
    flags = ["-std=c99", f"-O{level}", *SHARED, "-pipe", "-Wl,-Bsymbolic-functions"]
    toolchain.build_program([*flags, "all.c"], library)
    try:
        test: tools.Command = [sys.executable, "-I", "-S", "-c", _SELF_TEST, library, SIZES]
        tools.run(test, what="Its known-answer test", timeout=SELF_TEST_SECONDS)
    except BuildError as error:
        raise SetupError(
            f"{toolchain.version} made a library that does not work here. Put another compiler "
            f"first in PATH, under the name cc. {error}"
        ) from None
