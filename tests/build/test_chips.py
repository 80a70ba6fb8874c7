"""From a chip's name to its library, and one spec on several chips."""

import json
import re

import pytest

from falconet.cli.main import run
from falconet.errors import InputError
from falconet.explore.budget import limits_of
from falconet.plan.placement import placements
from falconet.spec.cores import cores
from falconet.spec.devices import find_device
from falconet.spec.files import load_spec

ONE_OF_EACH_CORE = {
    "cortex-m0plus": "RP2040",
    "cortex-m3": "STM32F103C8T6",
    "cortex-m4": "ATSAMD51J19A-AU",
    "cortex-m33": "nRF54L15",
    "cortex-m55": "STM32N657",
    "cortex-m7-fpu": "STM32H743ZIT6",
    "rv32imc": "ESP32-C3",
}
DEVICE_CORES = [name for name, core in cores().items() if not core.is_host]
TOY = 'scheme = "falcon"\ndegree = 16\ninsecure = true\noperations = ["verify"]\n'
TUNED = """device = "nrf52840"
clock = "32 MHz"
float_abi = "softfp"
code_in_ram = ["keccak"]
[kernels]
keccak = { rounds_per_loop = 1 }
ntt = "c"
"""


@pytest.fixture
def falconet(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: (run(list(arguments)), *capfd.readouterr())


@pytest.mark.parametrize("core", DEVICE_CORES)
def test_a_name_gives_a_spec_that_has_limits_to_tune_for_and_exports(falconet, tmp_path, core):
    name = ONE_OF_EACH_CORE[core]

    assert falconet("init", name, "--use", "bootloader", "--out", "a.toml")[0] == 0
    assert falconet("export", "a.toml", "--sdk", "cmake", "--out", "lib", "--no-measure")[0] == 0

    exported = load_spec(tmp_path / "lib/spec.toml")
    assert (exported.target, exported.device) == (core, find_device(name))
    assert limits_of(load_spec(tmp_path / "a.toml")).ram == exported.device.ram_bytes


@pytest.mark.long
@pytest.mark.parametrize("core", DEVICE_CORES)
def test_init_tune_and_export_need_only_the_name(falconet, tmp_path, core):
    name = ONE_OF_EACH_CORE[core]

    assert falconet("init", name, "--use", "bootloader", "--out", "a.toml")[0] == 0
    status, printed, _ = falconet("tune", "a.toml", "--builds", "3", "--jobs", "1", "--json")
    assert status == 0
    assert falconet("export", "out/a/spec.toml", "--sdk", "cmake", "--out", "lib")[0] == 0

    tuned, readme = json.loads(printed)["measurement"], (tmp_path / "lib/README.md").read_text()
    assert tuned["fits_device"]
    assert load_spec(tmp_path / "lib/spec.toml").device == find_device(name)
    assert f"{tuned['flash_bytes']:,} B" in readme
    assert ("assume that there are none" in readme) == tuned["assumes_no_wait_states"]
    assert "multiplier" not in readme
    assert ("stands in" in " ".join(readme.split())) == (core == "rv32imc")


def test_compare_sets_one_spec_on_several_chips(falconet, tmp_path):
    (tmp_path / "toy.toml").write_text(TOY + 'optimize = "size"\ndevice = "nrf52840"\n')
    (tmp_path / "tiny.toml").write_text(
        'core = "cortex-m55"\nfpu = "none"\nflash = 1024\nram = "64 KiB"\nclock = "200 MHz"\n'
    )
    chips = ("ESP32-C3FH4", "tiny.toml", "esp32c3fh4")
    command = ("compare", "toy.toml", *(word for chip in chips for word in ("--device", chip)))

    status, table, _ = falconet(*command)
    esp, tiny = json.loads(falconet(*command, "--json")[1])

    assert status == 0
    assert [one["fits_device"] for one in (esp, tiny)] == [True, False]
    assert (esp["device_flash_bytes"], esp["left_out"]) == (4 << 20, [])
    assert (esp["assumes_no_wait_states"], esp["timing_model"]["stands_in"]) == (True, True)
    milliseconds = esp["operations"]["verify"]["cycles"] / 160e3
    assert re.search(rf"fh4 +rv32imc +160 MHz +0 assumed .* yes +{milliseconds:.3f} ms", table)
    assert re.search(rf"tiny .* no +{tiny['operations']['verify']['instructions']:,} instr", table)
    for words in ("assume no wait states", "stands in", "counts only", "does not fit the tiny"):
        assert words in " ".join(table.split())


@pytest.mark.parametrize(
    ("keys", "device", "clock", "pins", "left_out"),
    [
        (TUNED, "nRF52840-QIAA", 32, {"keccak", "ntt"}, ()),
        (TUNED, "stm32f407", 168, {"keccak", "ntt"}, ("clock",)),
        (TUNED, "rp2040", 133, {"ntt"}, ("clock", "float_abi", "kernels.keccak")),
        ('target = "rv32imc"\npipeline = "hazard3"', "stm32f407", 168, set(), ("pipeline",)),
        ('target = "host"\nkernels.simd = "avx2"', "rp2040", 133, set(), ("kernels.simd",)),
        ('clock = "24 MHz"', "rp2040", 24, set(), ()),
        ('device = "rp2040"\nexecute_only = true', "stm32f407", 168, set(), ()),
        ('device = "rp2040"\nexecute_only = true', "esp32c3", 160, set(), ("execute_only",)),
    ],
)
def test_only_what_suits_another_chip_carries_over(tmp_path, keys, device, clock, pins, left_out):
    (tmp_path / "a.toml").write_text(TOY.replace("16", "512") + keys)

    (placed,) = placements([tmp_path / "a.toml"], [device]).values()

    assert placed.spec.device == find_device(device)
    assert (placed.spec.clock_hz, placed.spec.kernels.keys()) == (clock * 10**6, pins)
    assert placed.left_out == left_out
    assert placed.spec.execute_only == ("execute_only" in keys and not left_out)
    assert placed.keeps_tuning == (device == "stm32f407" and keys == TUNED)


def test_a_mistake_in_the_spec_is_not_left_out(tmp_path):
    (tmp_path / "a.toml").write_text(TOY + 'device = "nrf52840"\nkernels.kecak = "c"')

    with pytest.raises(InputError, match="kecak"):
        placements([tmp_path / "a.toml"], ["rp2040"])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--device", "rp2040"], "needs a SPEC"),
        (["m4-verifier", "--device", "rp2040", "--device", "esp32s3"], "--device: .*Xtensa"),
    ],
)
def test_compare_refuses_before_it_builds(falconet, tmp_path, arguments, words):
    status, _, message = falconet("compare", *arguments)

    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert re.search(words, message)
