"""Device profiles, the spec keys that go with them, and `devices` and `init`."""

import json
import re
import tomllib
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from falconet.cli.main import run
from falconet.emit.starter import USES
from falconet.errors import InputError
from falconet.locations import ROOT
from falconet.measure.memory import memory_of
from falconet.plan.kernels import choose_kernels
from falconet.plan.planner import plan_library
from falconet.spec.devices import DEVICE_NAMES, FACTS, Device, parse_device, shipped_device
from falconet.spec.files import load_spec, parse_spec, spec_text

PROFILE = """
core = "cortex-m4"
fpu = "none"
flash = "128 KiB"
ram = "32 KiB"
clock = "80 MHz"
wait_states = { "80 MHz" = 2, "26.5 MHz" = 0 }
flash_read_bytes = 8
"""
M7 = 'core = "cortex-m7"\nfpu = "double"\nram = "1 MiB"\nclock = "400 MHz"\n'


def spec_for(device, **keys):
    return parse_spec({"scheme": "falcon", "device": device} | keys)


@pytest.fixture
def own(tmp_path):
    """Loads a spec whose profile lies in a folder beside it."""

    def load(profile, reference="chips/mine.toml"):
        (tmp_path / "chips").mkdir(exist_ok=True)
        (tmp_path / "chips/mine.toml").write_text(profile, encoding="utf-8")
        (tmp_path / "board.toml").write_text(f"scheme = 'falcon'\ndevice = '{reference}'\n")
        return load_spec(tmp_path / "board.toml")

    return load


@pytest.fixture
def falconet(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: (run(list(arguments)), *capsys.readouterr())


@pytest.mark.parametrize("name", DEVICE_NAMES)
def test_a_shipped_profile_has_a_source_for_each_fact(name):
    device = shipped_device(name)

    assert device.sources.keys() == device.model_fields_set & set(FACTS) >= {*device.unconfirmed}
    assert "profile_version" in device.model_fields_set
    assert f'device = "{name}"' in spec_text(spec_for(name))
    assert parse_spec(tomllib.loads(spec_text(spec_for(name)))) == spec_for(name)


@pytest.mark.parametrize(
    ("name", "target", "flags"),
    [
        ("STM32F407", "cortex-m4", "cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16"),
        ("nRF52811", "cortex-m4", "cortex-m4 -mfloat-abi=soft"),
        ("stm32f746", "cortex-m4", "cortex-m7 -mfloat-abi=hard -mfpu=fpv5-sp-d16"),
        ("imxrt1062", "cortex-m7-fpu", "cortex-m7 -mfloat-abi=hard -mfpu=fpv5-d16"),
    ],
)
def test_the_device_decides_core_and_fpu(name, target, flags):
    spec = spec_for(name)

    assert (spec.target, spec.counts_cycles) == (target, True)
    assert " ".join((spec.core.cpu, *spec.core.float_flags)) == flags


@pytest.mark.parametrize(
    ("clock", "hertz", "wait_states"),
    [
        (None, 168_000_000, 5),
        ("24 MHz", 24_000_000, 0),
        ("30mhz", 30_000_000, 0),
        ("30000.001 kHz", 30_000_001, 1),
        (84_000_000, 84_000_000, 2),
        ("0.15 GHz", 150_000_000, 4),
    ],
)
def test_wait_states_follow_the_clock(clock, hertz, wait_states):
    spec = spec_for("stm32f407", **({"clock": clock} if clock else {}))

    assert (spec.clock_hz, spec.wait_states) == (hertz, wait_states)
    assert parse_spec(tomllib.loads(spec_text(spec))) == spec


@pytest.mark.parametrize(
    ("keys", "is_native"),
    [
        ({"target": "cortex-m7-fpu"}, True),
        ({"target": "cortex-m7-fpu", "variable_time_fpu": False}, False),
        ({"target": "host"}, True),
        ({"device": "stm32h743"}, False),
        ({"device": "stm32h743", "target": "cortex-m7-fpu"}, False),
        ({"device": "stm32h743", "variable_time_fpu": True}, True),
        ({"device": "stm32h743", "kernels": {"binary64": {"variant": "Native"}}}, True),
        ({"device": "stm32f746", "variable_time_fpu": True}, False),
    ],
)
def test_secrets_reach_the_fpu_only_if_the_spec_asks(keys, is_native):
    spec = parse_spec({"scheme": "falcon"} | keys)
    stored = parse_spec(tomllib.loads(spec_text(spec)))

    for either in (spec, stored):
        assert (choose_kernels(either)["binary64"].variant == "native") == is_native


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"device": "stm32f407v"}, ["device:", 'Did you mean "stm32f407"?']),
        ({"device": 407}, ["device:", "falconet devices"]),
        ({"device": "absent.toml"}, ["device: absent.toml is not a file"]),
        ({"device": {"name": "x"}}, ["device.core: missing"]),
        ({"target": "host"}, ["target:", "Leave this key out"]),
        ({"device": "stm32f746", "target": "cortex-m7-fpu"}, ["target:", '"cortex-m4"']),
        ({"device": "stm32f746", "kernels": {"binary64": "native"}}, ["stm32f746", "double"]),
        ({"device": "nrf52811", "float_abi": "hard"}, ["float_abi:", "no FPU"]),
        ({"clock": 24}, ["clock: 24", '"24 MHz"']),
        ({"clock": "24,5 MHz"}, ["clock:", '"24 MHz"']),
        ({"clock": "180 MHz"}, ["clock: 180 MHz", "168 MHz"]),
        ({"code_in_ram": 1}, ["code_in_ram: 1", "list"]),
        ({"code_in_ram": ["kecak"]}, ["code_in_ram:", 'Did you mean "keccak"?']),
        ({"code_in_ram": "ntt", "kernels": {"ntt": "c"}}, ["code_in_ram:", "assembly"]),
        ({"ram_section": '.a", "x'}, ["ram_section:", ".ramfunc"]),
        ({"ram_section": ".text.fast"}, ["ram_section:", "copies to RAM"]),
        ({"ram_bus": "code"}, ["ram_bus:", "ram_section"]),
        ({"device": "esp32c3", "execute_only": True}, ["execute_only:", "Cortex-M"]),
        (
            {
                "device": "rp2040",
                "execute_only": True,
                "kernels": {"sampler": {"load_constants": False}},
            },
            ["kernels.sampler.load_constants:", "execute-only", "true"],
        ),
        (
            {"device": "stm32h743", "variable_time_fpu": False, "kernels": {"binary64": "native"}},
            ["variable_time_fpu:", "native"],
        ),
    ],
)
def test_a_spec_at_odds_with_its_device_gets_one_message(keys, words):
    with pytest.raises(InputError) as raised:
        plan_library(parse_spec({"scheme": "falcon", "device": "stm32f407"} | keys))

    assert [word for word in words if word not in str(raised.value)] == []


@pytest.mark.parametrize("keys", [{"clock": "3 GHz"}, {"code_in_ram": True}])
def test_the_host_has_no_clock_and_no_ram_to_choose(keys):
    with pytest.raises(InputError, match="for the devices"):
        parse_spec({"scheme": "falcon", "target": "host"} | keys)


@pytest.mark.parametrize("reference", ["chips/mine.toml", ".\\chips\\mine.toml"])
def test_an_own_profile_is_found_from_the_spec_and_stored_in_it(own, tmp_path, reference):
    spec = own(PROFILE + 'title = "Ma puce \U0001f985"\n[sources]\nram = \'"p. 3"\'', reference)
    (tmp_path / "chips/mine.toml").unlink()

    assert (spec.profile.name, spec.profile.flash_bytes, spec.float_abi) == ("mine", 131072, "soft")
    assert [spec.profile.wait_states_at(hertz) for hertz in (26_500_000, 26_500_001)] == [0, 2]
    assert parse_spec(tomllib.loads(spec_text(spec))).model_dump() == spec.model_dump()


def test_an_own_profile_under_a_shipped_name_is_not_taken_for_it(own):
    stored = parse_spec(tomllib.loads(spec_text(own(PROFILE + 'name = "stm32f407"'))))

    assert stored.profile.ram_bytes == 32768


@pytest.mark.parametrize(
    ("profile", "words"),
    [
        ("", ["core: missing", "cortex-m4"]),
        (PROFILE + "profile_version = 2\nnew_key = 1", ["profile_version: 2", "Allowed: 1"]),
        (PROFILE + "prefech = true", ["prefech: unknown key", 'Did you mean "prefetch"?']),
        (PROFILE.replace('"none"', '"double"'), ["fpu:", "no cortex-m4"]),
        (PROFILE.replace("cortex-m4", "cortex-a7"), ["core:", '"cortex-m7"']),
        (PROFILE.replace('"80 MHz" =', '"70 MHz" ='), ["wait_states:", "below the clock"]),
        (PROFILE.replace("= 0", "= 3"), ["wait_states:", "slower"]),
        (PROFILE.replace("= 2", "= -1"), ["wait_states:", "whole number"]),
        (PROFILE.replace("wait_states", "#"), ["wait_states: missing"]),
        (PROFILE.replace("flash_read", "#"), ["flash_read_bytes: missing"]),
        (PROFILE + "code_cache = 1024", ["code_cache:", "line_bytes"]),
        (PROFILE + "code_cache = { lines = 8 }", ["code_cache.line_bytes: missing"]),
        (PROFILE + "code_cache = { lines = 8, line_bytes = 4 }", ["code_cache.line_bytes:"]),
        (PROFILE + "[data_cache]\nlines = 6\nline_bytes = 8\nways = 2", ["data_cache.ways:"]),
        (PROFILE + "[data_cache]\nlines = 5000\nline_bytes = 8", ["data_cache.lines:", "4096"]),
        (PROFILE + 'unconfirmed = ["clok"]', ["unconfirmed:", 'Did you mean "clock"?']),
        (PROFILE + "[sources]\nram = 3", ["sources:", "text"]),
        (M7 + "flash = 1 MiB", ["not valid TOML"]),
    ],
)
def test_a_bad_profile_gets_one_message_that_names_both_files(own, profile, words):
    with pytest.raises(InputError) as raised:
        own(profile)

    message = str(raised.value)
    assert message.isprintable()
    assert [word for word in ["board.toml", "mine.toml", *words] if word not in message] == []


WORDS = st.sampled_from(["lines", "line_bytes", "ways", "ram", "90 MHz", "external", "single"])
VALUES = st.recursive(
    WORDS | st.text(max_size=6) | st.integers(-1, 70) | st.booleans() | st.floats(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS | st.text(max_size=3), inner),
    max_leaves=3,
)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.dictionaries(st.sampled_from([*Device.model_fields]), VALUES, max_size=1))
def test_any_profile_gives_a_spec_that_can_be_stored_or_one_line(changes):
    try:
        spec = spec_for(tomllib.loads(PROFILE) | {"name": "x"} | changes)
    except InputError as error:
        assert str(error).startswith("spec: device.")
        assert str(error).isprintable()
    else:
        assert parse_spec(tomllib.loads(spec_text(spec))) == spec


def test_the_manual_explains_every_key_and_its_profile_loads():
    page = (ROOT / "docs/devices.md").read_text()
    profile = next(text for text in re.findall(r"```toml\n(.*?)```", page, re.S) if "core" in text)

    assert parse_device(tomllib.loads(profile) | {"name": "x"}, "").code_cache
    assert [key for key in (*Device.model_fields, *DEVICE_NAMES) if f"`{key}`" not in page] == []


def test_devices_lists_and_shows(falconet):
    _, overview, _ = falconet("devices")
    listed = {fields["name"]: fields for fields in json.loads(falconet("devices", "--json")[1])}
    _, details, _ = falconet("devices", "nRF52811")

    assert re.search(r"nrf52811 +cortex-m4 +none +192 KiB +24 KiB +64 MHz +\?2 +-\n", overview)
    assert tuple(listed) == DEVICE_NAMES
    assert listed["stm32f407"]["clock_hz"] == 168_000_000
    assert listed["imxrt1062"]["flash_bytes"] is None
    assert re.search(r"wait_states +2 \(not confirmed\)\n +Source: ", details)
    assert falconet("devices", "nrf5281")[0] == 2


@pytest.mark.parametrize(
    ("name", "use"),
    [
        *((name, "all") for name in DEVICE_NAMES),
        *product(("nrf52811", "stm32h743", "esp32c3"), sorted(USES.keys() - {"all"})),
    ],
)
def test_init_writes_a_spec_whose_suggestions_also_load(falconet, tmp_path, name, use):
    status, printed, warning = falconet("init", name, "--use", use)
    path = tmp_path / printed.strip()
    spec = load_spec(path)
    uncommented = re.sub(r"^# (\w+ = )", r"\1", path.read_text(), flags=re.MULTILINE)

    assert (status, spec.profile.name, spec.operations) == (0, name, USES[use].operations)
    assert (spec.signer, spec.allows_variable_time_fpu) == ("binary64", False)
    assert parse_spec(tomllib.loads(uncommented)).budget.ram == spec.profile.ram_bytes
    assert ("does not fit" in warning) == (
        spec.profile.ram_bytes <= 24 * 1024 and "sign" in spec.operations
    )


def test_init_refers_to_an_own_profile_from_the_spec_and_replaces_nothing(falconet, tmp_path):
    (tmp_path / "my chip.toml").write_text(M7)
    (tmp_path / "specs").mkdir()
    command = ("init", "my chip.toml", "--scheme", "fndsa-2026-07", "--out")

    assert falconet(*command, "specs/a.toml")[0] == 0
    assert load_spec(tmp_path / "specs/a.toml").profile.clock == 400_000_000
    assert 'device = "./my chip.toml"' in falconet(*command, "-")[1]

    (tmp_path / "specs/a.toml").write_text("mine")
    assert falconet(*command, "specs/a.toml")[0] == 2
    assert falconet(*command, "my chip.toml", "--force")[0] == 2
    assert (tmp_path / "specs/a.toml").read_text() == "mine"
    assert (tmp_path / "my chip.toml").read_text() == M7
    assert falconet(*command, "specs/a.toml", "--force")[0] == 0
    assert load_spec(tmp_path / "specs/a.toml").scheme == "fndsa-2026-07"


RV32 = {"name": "x", "core": "rv32imc", "ram": "400 KiB", "clock": "160 MHz"}
M0 = RV32 | {"core": "cortex-m0plus"}
XIP = {"wait_states": 300, "flash_read_bytes": 32, "shared_cache": {"lines": 512, "line_bytes": 32}}


@pytest.mark.parametrize(
    ("keys", "pipeline", "multiplier_cycles"),
    [
        ({"target": "rv32imc"}, "ibex", None),
        ({"target": "rv32imc", "pipeline": "Hazard3"}, "hazard3", None),
        ({"device": RV32 | {"pipeline": "hazard3"}}, "hazard3", None),
        ({"device": RV32, "pipeline": "hazard3"}, "hazard3", None),
        ({"device": M0 | {"multiplier_cycles": 32}}, "cortex-m0plus", 32),
        ({"device": M0 | {"core": "cortex-m0"}, "multiplier_cycles": "32"}, "cortex-m0", 32),
        ({"target": "cortex-m55"}, None, None),
    ],
)
def test_profile_or_spec_chooses_the_timing(keys, pipeline, multiplier_cycles):
    spec = parse_spec({"scheme": "falcon"} | keys)

    assert (spec.core.pipeline, spec.core.multiplier_cycles) == (pipeline, multiplier_cycles)
    assert parse_spec(tomllib.loads(spec_text(spec))).core == spec.core


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"target": "cortex-m3", "pipeline": "ibex"}, "pipeline: .* does not suit the Cortex-M3"),
        ({"target": "rv32imc", "pipeline": "rocket"}, 'pipeline: .*"hazard3"'),
        ({"device": RV32 | {"multiplier_cycles": 32}}, "multiplier_cycles: .* Leave this key out"),
        ({"device": RV32 | {"pipeline": "hazard3"}, "pipeline": "ibex"}, 'the x has "hazard3"'),
        ({"device": RV32 | XIP | {"code_cache": XIP["shared_cache"]}}, "shared_cache: it replaces"),
    ],
)
def test_timing_that_does_not_suit_the_core_is_refused(keys, words):
    with pytest.raises(InputError, match=words):
        parse_spec({"scheme": "falcon"} | keys)


@pytest.mark.parametrize(
    ("device", "wait_states", "is_assumed"),
    [
        (RV32 | XIP, 300, False),
        (RV32 | {"wait_states": 0}, 0, False),
        (RV32, 0, True),
        (tomllib.loads(PROFILE) | {"name": "x", "wait_states": "Unknown"}, 0, True),
        (tomllib.loads(M7) | {"name": "x", "wait_states": 7}, 0, True),
    ],
)
def test_flash_of_unknown_timing_is_taken_to_have_no_wait_states(device, wait_states, is_assumed):
    spec = parse_spec({"scheme": "falcon", "device": device})

    assert (spec.wait_states, spec.assumes_no_wait_states) == (wait_states, is_assumed)
    assert memory_of(spec.device, None).wait_states == wait_states
