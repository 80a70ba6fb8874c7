import shutil
import subprocess
import sys

import pytest

from falconet.tables import cache

EVERY_TABLE = """
import sys
from falconet.spec.scheme import load_scheme
from falconet.tables.listings import TABLES, Request

for table in TABLES.values():
    listing = table.listing(Request(load_scheme("falcon"), 4))
    print(list(listing.rows), listing.errors)
print(sorted({"sympy", "mpmath"} & set(sys.modules)))
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("FALCONET_CACHE", str(tmp_path))
    return tmp_path / "tables"


def computes(argument):
    """Whether a process that has nothing in memory must do the work."""
    calls = []

    def table(x):
        calls.append(x)
        return x, (2**100, -1, 0.1), ()

    assert cache.cached(table)(argument) == (argument, (2**100, -1, 0.1), ())
    return bool(calls)


def test_each_argument_is_computed_once():
    assert [computes(x) for x in (1, 2, 1, 2)] == [True, True, False, False]


def test_a_change_of_source_computes_again(monkeypatch):
    assert computes(1)
    monkeypatch.setattr(cache.fingerprint, "of_module", lambda _: "edited")
    assert computes(1)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-3],
        lambda data: data.replace(b"-1", b"-2"),
        lambda data: b"\xff" * len(data),
    ],
    ids=["empty", "cut short", "one digit", "not text"],
)
def test_a_damaged_entry_is_replaced(folder, damage):
    computes(1)
    (entry,) = folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))

    assert [computes(1), computes(1)] == [True, False]


def test_an_entry_under_another_name_is_not_believed(folder):
    computes(1)
    (first,) = folder.iterdir()
    computes(2)
    (second,) = set(folder.iterdir()) - {first}
    shutil.copy(first, second)

    assert computes(2)


def test_tables_work_without_a_cache_folder(folder):
    folder.write_text("a file is in the way")

    assert [computes(1), computes(1)] == [True, True]


def test_tables_work_when_an_entry_cannot_be_written(folder):
    computes(1)
    (entry,) = folder.iterdir()
    entry.unlink()
    entry.mkdir()

    assert computes(1)
    assert list(folder.iterdir()) == [entry]


def test_racing_runs_agree_and_a_warm_one_imports_no_algebra():
    def start():
        return subprocess.Popen([sys.executable, "-c", EVERY_TABLE], stdout=subprocess.PIPE)

    cold = [run.communicate()[0].splitlines() for run in [start(), start()]]
    warm = start().communicate()[0].splitlines()

    assert cold[0][:-1] == cold[1][:-1] == warm[:-1]
    assert b"['mpmath', 'sympy']" in (cold[0][-1], cold[1][-1])
    assert warm[-1] == b"[]"
