"""`measure`, `compare` and the command line's manners."""

import json
import subprocess

import pytest

from falconet.cache import Store
from falconet.cli.main import run

TOY = 'scheme = "falcon"\ndegree = 16\ninsecure = true\ntarget = "{}"\n'


@pytest.fixture
def falconet(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: (run(list(arguments)), *capfd.readouterr())


def test_compare_and_measure_on_three_targets(falconet, tmp_path, monkeypatch):
    specs = {"m4.toml": "cortex-m4", "m7.toml": "cortex-m7-fpu", "pc.toml": "host"}
    for name, target in specs.items():
        (tmp_path / name).write_text(TOY.format(target) + '[budget]\nflash = "1 KiB"\n')

    status, table, progress = falconet("compare", *specs)
    m4, m7, host = json.loads(falconet("compare", *specs, "--json")[1])

    assert status == 0
    assert "[3/3]" in progress
    for build in (m4, m7, host):
        assert f"{build['flash_bytes']:,}" in table
        assert build["operations"].keys() >= {"keygen", "sign", "verify"}
        assert all(cost["stack_bytes"] > 0 for cost in build["operations"].values())
    sign = m4["operations"]["sign"]
    assert f"{sign['cycles']:,}" in table
    assert sign["cycles"] > sign["instructions"] > m7["operations"]["sign"]["instructions"]
    assert sum(own["cycles"] for own in sign["profile"].values()) == pytest.approx(
        sign["cycles"], abs=60
    )
    assert sign["seconds"] == sign["cycles"] / 24e6
    assert m7["operations"]["sign"]["cycles"] < sign["cycles"]
    assert (m7["timing_model"]["name"], host["timing_model"]) == ("cortex-m7", None)
    for build in (m4, m7):
        assert build["timing_model"]["summary"] in " ".join(table.split())
    assert host["operations"]["sign"]["instructions"] is None
    assert host["operations"]["sign"]["seconds"] > 0
    # Nearly all of it is one permutation for each 136 bytes.
    keccak = m4["operations"]["verify"]["profile"]["falconet_keccak_f"]
    assert 1 < m4["hash_cycles_per_byte"] / (keccak["cycles"] / keccak["calls"] / 136) < 1.1
    assert m7["hash_cycles_per_byte"] < m4["hash_cycles_per_byte"]
    assert host["hash_cycles_per_byte"] is None
    assert "estimates" in table
    assert "m7 *" in table
    assert "m4 *" not in table
    assert 'binary64 = "assembly"' in " ".join(table.split())

    home = tmp_path / "out/m4/.falconet"
    sizes = subprocess.check_output(["arm-none-eabi-size", home / "build/operations"], text=True)
    assert m4["flash_bytes"] == int(sizes.splitlines()[1].split()[0])
    # Measured anew, the figures repeat exactly.
    with monkeypatch.context() as patch:
        patch.setattr("falconet.measure.costs.Store", lambda _: Store(str(tmp_path / "none")))
        assert json.loads(falconet("measure", "m4.toml", "--json")[1]) == m4
    text = falconet("measure", "m4.toml")[1]
    assert "falconet_keccak_f" in text
    assert f"{m4['hash_cycles_per_byte']:.1f} cycles a byte" in text
    assert f"{m4['flash_bytes'] - 1024:,} too many" in text


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["biuld"], 'Did you mean "build"?'),
        (["build"], "SPEC"),
        (["build", "absent.toml"], "absent.toml: No such file"),
        (["build", "host", "--out", "a/x.toml"], "Cannot build in a/x.toml"),
        (["measure"], "either a SPEC"),
        (["measure", "host", "--function", "f"], "either a SPEC"),
        (["compare", "a/x.toml", "b/x.toml"], "would both build in out/x"),
        (["compare", "host", "bad.toml"], "bad.toml: scheme: missing"),
    ],
)
def test_bad_input_gets_status_2_and_writes_nothing(falconet, tmp_path, arguments, words):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "x.toml").write_text(TOY.format("host"))
    (tmp_path / "bad.toml").touch()

    status, printed, errors = falconet(*arguments)

    assert (status, printed) == (2, "")
    assert words in errors
    assert not (tmp_path / "out").exists()
