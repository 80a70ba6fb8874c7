"""CMSIS, Zephyr and pqm4, as far as they can be tested without a checkout of each."""

import subprocess
import zipfile
from xml.etree import ElementTree

import kconfiglib
import pytest
import xmlschema

from falconet import __version__
from support.exports import (
    VERIFIER,
    contents,
    export,
    link_for_core,
    run,
    status_on_qemu,
    write,
)
from support.shared import shared_path

SOFT = {"float_abi": "soft", **VERIFIER}
FPU_REGISTERS = {"operations": ["sign"]}
NATIVE = {"target": "cortex-m7-fpu", "operations": ["sign"]}
M3_SIGNER = {"target": "cortex-m3", "degree": 16, "operations": ["sign"]}
M33_SIGNER = M3_SIGNER | {"target": "cortex-m33", "dsp": False, "fpu": "none"}
IN_C = dict.fromkeys(("keccak", "ntt", "signature", "binary64", "sampler", "chacha"), "c")
C_SIGNER = M3_SIGNER | {"target": "cortex-m4", "kernels": IN_C | {"keygen": "c"}}
PACKS = [SOFT, M3_SIGNER, FPU_REGISTERS | {"prefix": "b"}, NATIVE, {"c_only": True, **VERIFIER}]


class TestCmsisPack:
    def description(self, folder, keys):
        export("cmsis-pack", folder, **keys)
        (path,) = folder.glob("*.pdsc")
        return ElementTree.parse(path).getroot()

    def test_it_is_valid(self, tmp_path):
        schema = xmlschema.XMLSchema(shared_path("schemas/PACK.xsd"))
        for index, keys in enumerate(PACKS):
            schema.validate(self.description(tmp_path / str(index), keys))

    @pytest.mark.parametrize("keys", PACKS)
    def test_its_files_and_conditions_exist(self, tmp_path, keys):
        package = self.description(tmp_path, keys)
        stem = f"{package.findtext('vendor')}.{package.findtext('name')}"
        with zipfile.ZipFile(tmp_path / f"{stem}.{__version__}.pack") as pack:
            packed = {name: pack.read(name) for name in pack.namelist()}
        listed = {file.get("name") for file in package.iter("file")} - {"include/"}
        used = {element.get("condition") for element in package.iter()} - {None}

        assert packed.items() <= contents(tmp_path).items()
        assert {f"{stem}.pdsc", package.findtext("license"), *listed} <= packed.keys()
        assert {name for name in packed if name[-2:] in (".c", ".h", ".S")} <= listed
        assert used == {condition.get("id") for condition in package.iter("condition")}

    @pytest.mark.parametrize(
        ("keys", "usable"),
        [
            (SOFT, "m4 m4f m7-sp m7-dp m33 m4f-lto"),
            (FPU_REGISTERS, "m4f m7-sp m7-dp m33 m4f-lto"),
            (NATIVE, "m7-dp"),
            (M3_SIGNER, "m3 m4 m4f m7-sp m7-dp m33 m33-plain m4f-lto"),
            (M33_SIGNER, "m4 m4f m7-sp m7-dp m33 m33-plain m4f-lto"),
            (C_SIGNER, "m4 m4f m7-sp m7-dp m33 m33-plain m4f-lto"),
            (PACKS[-1], "m0+ m3 m4 m4f m7-sp m7-dp m33 m33-plain m4f-iar m4f-lto"),
        ],
    )
    def test_its_conditions_pick_the_devices(self, tmp_path, keys, usable):
        package = self.description(tmp_path, keys)
        devices = {
            "m0+": "Cortex-M0+ NO_FPU NO_DSP GCC",
            "m3": "Cortex-M3 NO_FPU NO_DSP GCC",
            "m4": "Cortex-M4 NO_FPU DSP GCC",
            "m4f": "Cortex-M4 SP_FPU DSP CLANG",
            "m7-sp": "Cortex-M7 SP_FPU DSP GCC",
            "m7-dp": "Cortex-M7 DP_FPU DSP GCC",
            "m33": "Cortex-M33 SP_FPU DSP GCC",
            "m33-plain": "Cortex-M33 SP_FPU NO_DSP GCC",
            "m4f-iar": "Cortex-M4 SP_FPU DSP IAR",
            "m4f-lto": "Cortex-M4 SP_FPU DSP ARMCC AC6LTO",
        }

        def holds(name, device):
            if name is None:
                return True
            condition = package.find(f"conditions/condition[@id='{name}']")
            accepted = [set(rule.attrib.values()) <= device for rule in condition.iter("accept")]
            required = [holds(rule.get("condition"), device) for rule in condition.iter("require")]
            return all(required) and any(accepted or [True])

        top = package.find("components/component").get("condition")
        found = [name for name, facts in devices.items() if holds(top, set(facts.split()))]
        assert found == usable.split()


class TestZephyr:
    HARDWARE = ("CPU_CORTEX_M4", "CPU_CORTEX_M7", "ARMV8_M_DSP", "CPU_HAS_FPU")
    SYMBOLS = (
        *HARDWARE,
        *("CPU_HAS_FPU_DOUBLE_PRECISION", "FPU", "FPU_SHARING"),
        *("MULTITHREADING", "NO_OPTIMIZATIONS", "ARMV7_M_ARMV8_M_MAINLINE"),
        *("CPU_CORTEX_M", "CPU_CORTEX_M3", "ARMV6_M_ARMV8_M_BASELINE", "RISCV", "RISCV_ISA_RV32I"),
        *("RISCV_ISA_EXT_M", "RISCV_ISA_EXT_C", "RISCV_ISA_EXT_ZCA", "RISCV_ISA_EXT_ZMMUL"),
    )

    def configure(self, folder, chosen):
        """Zephyr's side is reduced to the symbols that the module names."""
        zephyr = "".join(f'config {name}\n\tbool "{name}"\n' for name in self.SYMBOLS)
        write(folder, {"Kconfig.top": f'{zephyr}source "{folder}/zephyr/Kconfig"\n'})
        config = kconfiglib.Kconfig(str(folder / "Kconfig.top"))
        for name in ("MULTITHREADING", "FALCONET", *chosen.split()):
            config.syms[name].set_value("y")
        return {symbol.name: symbol.str_value for symbol in config.unique_defined_syms}

    @pytest.mark.parametrize(
        ("keys", "hardware", "enabled", "sharing"),
        [
            (SOFT, "", "n", "n"),
            (M3_SIGNER, "", "n", "n"),
            (M3_SIGNER, "ARMV7_M_ARMV8_M_MAINLINE", "y", "n"),
            (SOFT, "ARMV8_M_DSP CPU_HAS_FPU", "y", "n"),
            (FPU_REGISTERS, "CPU_CORTEX_M4", "n", "n"),
            (FPU_REGISTERS, "CPU_CORTEX_M4 CPU_HAS_FPU", "y", "y"),
            (NATIVE, "CPU_CORTEX_M7 CPU_HAS_FPU", "n", "n"),
            (NATIVE, "CPU_CORTEX_M7 CPU_HAS_FPU CPU_HAS_FPU_DOUBLE_PRECISION", "y", "y"),
        ],
    )
    def test_kernels_that_use_the_fpu_bring_sharing(
        self, tmp_path, keys, hardware, enabled, sharing
    ):
        export("zephyr", tmp_path, **keys)

        config = self.configure(tmp_path, hardware)

        assert [config[name] for name in ("FALCONET", "FPU", "FPU_SHARING")] == [
            enabled,
            sharing,
            sharing,
        ]

    @pytest.mark.parametrize(
        ("keys", "offered"),
        [
            (M3_SIGNER | {"target": "cortex-m0plus"}, "m0+ m3 m33-plain"),
            (M3_SIGNER, "m3 m33-plain"),
            (M33_SIGNER, "m33-plain"),
            (M3_SIGNER | {"target": "rv32imc"}, "rv32imc"),
            (C_SIGNER, "m33-plain rv32im rv32imc"),
        ],
    )
    def test_it_is_offered_only_where_it_runs_in_constant_time(self, tmp_path, keys, offered):
        export("zephyr", tmp_path, **keys)
        boards = {
            "m0+": "CPU_CORTEX_M ARMV6_M_ARMV8_M_BASELINE",
            "m3": "CPU_CORTEX_M CPU_CORTEX_M3 ARMV7_M_ARMV8_M_MAINLINE",
            "m33-plain": "CPU_CORTEX_M ARMV7_M_ARMV8_M_MAINLINE",
            "rv32i": "RISCV RISCV_ISA_RV32I",
            "rv32im": "RISCV RISCV_ISA_RV32I RISCV_ISA_EXT_M",
            "rv32imc": "RISCV RISCV_ISA_RV32I RISCV_ISA_EXT_M RISCV_ISA_EXT_C",
        }

        found = [b for b in boards if self.configure(tmp_path, boards[b])["FALCONET"] == "y"]

        assert found == offered.split()

    @pytest.mark.parametrize(("option", "macro"), [("", ""), ("NO_OPTIMIZATIONS", "_UNOPTIMIZED")])
    def test_the_stack_is_the_headers(self, tmp_path, option, macro):
        export("zephyr", tmp_path, **FPU_REGISTERS)

        size = self.configure(tmp_path, f"CPU_CORTEX_M4 CPU_HAS_FPU {option}")[
            "FALCONET_STACK_SIZE"
        ]

        header = (tmp_path / "include/falconet.h").read_text()
        assert f"#define FALCONET_SIGN_STACK_BYTES{macro} {size}\n" in header

    def test_code_in_ram_goes_where_the_mpu_lets_it_run(self, tmp_path):
        export("zephyr", tmp_path, code_in_ram=True, **SOFT)

        assert ".section .ramfunc," in (tmp_path / "src/falconet_keccak.S").read_text()

    def test_the_build_lists_every_source_and_refuses_a_small_stack(self, tmp_path):
        export("zephyr", tmp_path, **SOFT)
        script = """
            macro(zephyr_include_directories)
            endmacro()
            macro(zephyr_library_named)
            endmacro()
            macro(zephyr_library_sources)
              message("${ARGV}")
            endmacro()
            set(CONFIG_FALCONET y)
            set(CONFIG_FALCONET_ON_MAIN_THREAD y)
            set(CONFIG_FALCONET_STACK_SIZE 1000)
            include(zephyr/CMakeLists.txt)
        """
        write(tmp_path, {"zephyr.cmake": script})

        listed = run("cmake", "-DCONFIG_MAIN_STACK_SIZE=2048", "-P", "zephyr.cmake", cwd=tmp_path)
        small = ["cmake", "-DCONFIG_MAIN_STACK_SIZE=1024", "-P", "zephyr.cmake"]
        refused = subprocess.run(small, cwd=tmp_path, capture_output=True, text=True)

        sources = {(tmp_path / "zephyr" / name).resolve() for name in listed.strip().split(";")}
        assert sources == set(tmp_path.glob("src/*.[cS]"))
        assert refused.returncode != 0
        assert "CONFIG_MAIN_STACK_SIZE to 1256 " in " ".join(refused.stderr.split())
        guarded = ["cmake", "-DCONFIG_MPU_STACK_GUARD_MIN_SIZE_FLOAT=128", *small[1:]]
        refused = subprocess.run(guarded, cwd=tmp_path, capture_output=True, text=True)
        assert "CONFIG_MAIN_STACK_SIZE to 1384 " in " ".join(refused.stderr.split())


PQM4_USER = """
#include "api.h"
#include "randombytes.h"
#include <string.h>

static int requests;
int randombytes(uint8_t *bytes, size_t length)
{
    memset(bytes, ++requests, length);
    return 0;
}

int main(void)
{
    static uint8_t pk[CRYPTO_PUBLICKEYBYTES], sk[CRYPTO_SECRETKEYBYTES];
    static uint8_t sm[CRYPTO_BYTES + 5] = "hello";
    /* A length of 64 bits would run into the next word. */
    size_t lengths[2] = {0, 77};
    if (crypto_sign_keypair(pk, sk) || crypto_sign(sm, lengths, sm, 5, sk) || requests != 2) {
        return 1;
    }
    size_t smlen = lengths[0];
    if (crypto_sign_open(sm, lengths, sm, smlen - 1, pk) != -1 ||
        crypto_sign_open(sm, lengths, sm, smlen, pk)) {
        return 2;
    }
    return lengths[0] != 5 || lengths[1] != 77 || memcmp(sm, "hello", 5) != 0;
}
"""


@pytest.mark.parametrize(
    "keys",
    [
        {"degree": 64, "keygen": "lean", "prefix": "mine", "optimize": "size"},
        pytest.param({"format": "compressed"}, marks=pytest.mark.long),
    ],
)
def test_pqm4_gets_a_flat_folder_with_its_own_types(tmp_path, keys):
    export("pqm4", tmp_path, **keys)
    (folder,) = tmp_path.glob("crypto_sign/*/*")
    declaration = "int PQCLEAN_randombytes(uint8_t *, size_t);\n"
    header = f"#define randombytes PQCLEAN_randombytes\n{declaration}"
    write(tmp_path, {"main.c": PQM4_USER, "randombytes.h": header})

    program = link_for_core(
        tmp_path, "cortex-m4", "-I.", f"-I{folder}", "main.c", *folder.glob("*.[csS]")
    )

    assert status_on_qemu(program) == 0
