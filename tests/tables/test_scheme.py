import shutil
from fractions import Fraction

import pytest

from falconet.errors import InputError
from falconet.locations import SPECS
from falconet.spec.scheme import SCHEME_NAMES, load_scheme, read_scheme


def test_fndsa_inherits_what_it_does_not_state():
    falcon, fndsa = load_scheme("falcon"), load_scheme("fndsa-2026-07")

    assert {key: value for key, value in vars(fndsa).items() if value != vars(falcon)[key]} == {
        "name": "fndsa-2026-07",
        "short_title": "FN-DSA",
        "c_folder": "fndsa",
        "byte_source": "shake",
        "title": "FN-DSA (provisional, July 2026)",
        "provisional": True,
        "formats": ("padded",),
        "bit_order": "lsb",
        "coefficient_limit": 840,
        "key_hash_bytes": 64,
        "base_table_bits": 79,
        "base_table_rounding": "nearest",
        "tau_offset": 0,
        "keygen_methods": ("lean",),
    }


def test_schemes_can_be_keys():
    assert len({load_scheme(name) for name in SCHEME_NAMES}) == len(SCHEME_NAMES) >= 2


def test_decimal_fractions_are_exact():
    assert load_scheme("falcon").sigma_max == Fraction(3641, 2000)


def test_solver_sizes_cover_every_depth_and_leave_room():
    solver = load_scheme("falcon").solver

    for sizes in (solver.reference, solver.lean):
        assert (len(sizes.small_words), len(sizes.large_words)) == (11, 10)
        for depth, typical in enumerate(solver.reference.typical_bits):
            largest = typical + 6 * solver.reference.spread_bits[depth]
            assert largest < 31 * sizes.small_words[depth] <= 31 * sizes.large_words[depth]
    assert [solver.lean.step_bits(logn) for logn in (2, 8, 9, 10)] == [10, 10, 9, 8]


def test_unknown_scheme_names_the_nearest():
    with pytest.raises(InputError, match='Did you mean "falcon"'):
        load_scheme("flacon")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format_version = 1", "format_version = 2", "reads version 1"),
        ("format_version = 1", "", "'format_version' is missing"),
        ("tail_cut =", "tailcut =", "tailcut"),
        ("q = 12289", "q = ", "does not describe a scheme"),
    ],
)
def test_a_fault_in_the_base_file_is_named(tmp_path, old, new, message):
    folder = shutil.copytree(SPECS / "schemes", tmp_path / "schemes")
    base = folder / "falcon.toml"
    assert old in base.read_text()
    base.write_text(base.read_text().replace(old, new))

    with pytest.raises(InputError, match=message):
        read_scheme(folder / "fndsa-2026-07.toml")
