"""What stands beside each core.toml agrees with it."""

import ast
import configparser

import pytest

from falconet.locations import ROOT, TARGETS
from falconet.spec.cores import cores
from falconet.spec.files import load_spec

DEVICES = [core for core in cores().values() if not core.is_host]


def test_every_folder_with_a_cross_file_is_a_core():
    folders = {path.parent.name for path in TARGETS.glob("*/cross.ini")}

    assert folders == {core.name for core in DEVICES}
    assert "cortex-m4" in folders


@pytest.mark.parametrize("core", DEVICES, ids=lambda core: core.name)
def test_the_cross_file_says_what_the_description_says(core):
    file = configparser.ConfigParser()
    file.read(core.cross_file)

    def value(section, key):
        return ast.literal_eval(file[section][key])

    assert value("binaries", "c") == [core.tools.gcc, *core.machine_flags]
    assert value("binaries", "ar") == core.tools.ar
    assert value("binaries", "exe_wrapper") == core.qemu_command
    assert value("properties", "falconet_target") == core.name
    assert load_spec(ROOT / value("project options", "spec")).core.name == core.name


@pytest.mark.parametrize("core", cores().values(), ids=lambda core: core.name)
def test_every_file_that_it_names_exists(core):
    named = [file for files in core.files.values() for file in files]
    named += [file for board in core.boards for file in (*board.files, board.linker_script)]

    assert named
    assert [file for file in named if not (TARGETS / file).is_file()] == []
