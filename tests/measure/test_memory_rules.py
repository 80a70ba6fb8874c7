"""Each rule for memory in docs/timing-model.md, on code whose cost can be worked out by hand."""

import random
import struct
from dataclasses import replace

import pytest

from falconet.measure.machine import Machine, machine_for
from falconet.measure.memory import IDEAL_MEMORY, Memory
from falconet.spec.cores import cores_by_cpu
from falconet.spec.files import parse_spec
from support.images import link_image

WAIT = 5
PLAIN = Memory(wait_states=WAIT, read_bytes=16)
PREFETCHING = replace(PLAIN, prefetch=True)
CACHED = replace(PLAIN, code_lines=8, code_line_bytes=16, code_ways=8)
SYSTEM_BUS = Memory(ram_on_system_bus=True)

WIDE, NARROW, STORE = "add.w r2, r2, r2", "adds r2, #1", "str r2, [sp, #0]"
LINE = {"wide": f"{WIDE};" * 4, "narrow": f"{NARROW};" * 8, "stores": f"{STORE};" * 8}


def loop(lines):
    """r0 rounds of this many lines of 16 bytes. The last also holds what is fetched ahead."""
    return f"1: {LINE['wide'] * (lines - 1)} subs r0, #1; bne 1b; bx lr"


FUNCTIONS = {
    **{
        f"{kind}_{lines}{place}": f"sub sp, #8; {line * lines} add sp, #8; bx lr"
        for kind, line in LINE.items()
        for lines in (10, 20)
        for place in ("", "_ram")
    },
    **{f"loop_{lines}": loop(lines) for lines in (8, 9)},
    # Two lines, 128 bytes apart, that branch to each other r0 times.
    "hop": "1: b 2f; .balign 128; 2: subs r0, #1; bne 1b; bx lr",
    # Loads from each of the r1 addresses that r0 lists.
    "gather": "1: ldr r2, [r0], #4; ldr r2, [r2]; subs r1, #1; bne 1b; bx lr",
    "load_three": "ldm r0, {r1-r3}; bx lr",
    "load_self": "ldr r0, [pc, #0]; bx lr",
}


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    lines = [".syntax unified", ".thumb"]
    for name, body in FUNCTIONS.items():
        in_ram = name.endswith("_ram") or name in ("gather", "load_three")
        lines += ['.section .ramfunc, "ax"' if in_ram else ".text", ".balign 128"]
        lines += [f".type {name}, %function", f"{name}: {body}"]
    lines += [".section .rodata", ".balign 1024", "table: .space 1024", ""]
    return link_image(tmp_path_factory.mktemp("memory"), {"code.s": "\n".join(lines)})


def cycles_a_line(machine, kind, place=""):
    """In a long run of straight code."""
    short, long = (machine.call(f"{kind}_{lines}{place}").cycles for lines in (10, 20))
    return (long - short) / 10


def stall_a_round(image, memory, name):
    """Once the cache is warm."""

    def round_of(machine):
        return (machine.call(name, 13).cycles - machine.call(name, 3).cycles) / 10

    return round_of(Machine(image, memory=memory)) - round_of(Machine(image))


def test_a_core_that_fetches_nothing_ahead_waits_for_each_whole_miss(image):
    m7 = cores_by_cpu()["cortex-m7"]
    ideal, slow = (Machine(image, m7, memory=memory) for memory in (IDEAL_MEMORY, PLAIN))

    assert cycles_a_line(slow, "wide") == cycles_a_line(ideal, "wide") + WAIT


@pytest.mark.parametrize("cpu", ["cortex-m7", "cortex-m33"])
def test_a_core_without_a_system_bus_runs_code_from_ram_at_full_speed(image, cpu):
    machine = Machine(image, cores_by_cpu()[cpu], memory=SYSTEM_BUS)

    assert cycles_a_line(machine, "wide", "_ram") == cycles_a_line(machine, "wide")


def test_a_shared_cache_serves_loads_with_the_lines_that_code_brought(image):
    """As with serial flash, where a miss takes hundreds of cycles."""
    separate = replace(CACHED, wait_states=300)

    def stall(memory):
        slow, ideal = Machine(image, memory=memory), Machine(image)
        return slow.call("load_self").cycles - ideal.call("load_self").cycles

    # The load must also wait out the last cycle of the code's read.
    assert stall(separate) == 2 * 300 + 1
    assert stall(replace(separate, shares_cache=True)) == 300


@pytest.mark.parametrize(
    ("memory", "kind", "expected"),
    [
        (IDEAL_MEMORY, "wide", 4),
        (PLAIN, "wide", 4 + WAIT),
        (replace(PLAIN, read_bytes=8), "wide", 4 + 2 * WAIT),
        # The core asks for a line while three of the previous one's instructions are still to run.
        (PLAIN, "narrow", 8 + WAIT - 3),
        (PREFETCHING, "wide", 1 + WAIT),
        (PREFETCHING, "narrow", 8),
        (replace(PREFETCHING, wait_states=3), "wide", 4),
        (replace(PREFETCHING, read_bytes=8), "wide", 2 * (1 + WAIT)),
        (SYSTEM_BUS, "wide", 4),
    ],
)
def test_straight_code_in_flash(image, memory, kind, expected):
    assert cycles_a_line(Machine(image, memory=memory), kind) == expected


def test_code_in_ram_pays_for_the_system_bus_and_not_for_flash(image):
    on_system_bus = Machine(image, memory=replace(PLAIN, ram_on_system_bus=True))
    on_code_bus = Machine(image, memory=PLAIN)

    assert [cycles_a_line(on_code_bus, kind, "_ram") for kind in LINE] == [4, 8, 8]
    assert cycles_a_line(on_system_bus, "wide", "_ram") == 8
    assert cycles_a_line(on_system_bus, "narrow", "_ram") == 8
    # The bus must carry eight stores and four fetches.
    assert cycles_a_line(on_system_bus, "stores", "_ram") == 8 + 4


def test_a_loop_is_free_of_waits_until_it_outgrows_the_cache(image):
    assert stall_a_round(image, CACHED, "loop_8") == 0
    assert stall_a_round(image, CACHED, "loop_9") == stall_a_round(image, PLAIN, "loop_9")
    assert stall_a_round(image, PLAIN, "loop_9") == 9 * WAIT


def test_lines_of_one_set_drive_each_other_out(image):
    assert stall_a_round(image, replace(CACHED, code_ways=2), "hop") == 0
    assert stall_a_round(image, replace(CACHED, code_ways=1), "hop") == 2 * WAIT


def test_a_branch_waits_for_a_prefetch_that_it_does_not_need(image):
    assert stall_a_round(image, PREFETCHING, "hop") > stall_a_round(image, PLAIN, "hop") == 2 * WAIT


def test_every_call_starts_cold(image):
    machine = Machine(image, memory=CACHED)

    first, second = (machine.call("loop_8", 2).cycles for _ in range(2))

    assert first == second == Machine(image).call("loop_8", 2).cycles + 8 * WAIT


def misses(offsets, lines, line_bytes, ways, read_bytes):
    """A cache as a textbook has it: each set is a list, with the newest line last."""
    sets, count = [{} for _ in range(lines // ways)], 0
    for offset in offsets:
        line = offset // line_bytes
        held = sets[line % len(sets)]
        reads = held.pop(line, set())
        count += offset // read_bytes not in reads
        held[line] = reads | {offset // read_bytes}
        if len(held) > ways:
            del held[next(iter(held))]
    return count


@pytest.mark.parametrize("shape", [(8, 16, 8, 16), (8, 32, 8, 8), (16, 8, 1, 8), (12, 16, 3, 4)])
def test_loads_from_flash_wait_when_a_textbook_cache_misses(image, shape):
    lines, line_bytes, ways, read_bytes = shape
    memory = Memory(WAIT, read_bytes, data_lines=lines, data_line_bytes=line_bytes, data_ways=ways)
    offsets = random.Random(1).choices(range(0, 384, 4), k=2000)

    def cycles(machine):
        table = machine.symbol("table")
        addresses = machine.allocate(struct.pack("<2000I", *(table + at for at in offsets)))
        return machine.call("gather", addresses, 2000).cycles

    expected = misses(offsets, *shape)
    assert 200 < expected < 1800
    assert cycles(Machine(image, memory=memory)) - cycles(Machine(image)) == WAIT * expected


@pytest.mark.parametrize(("lines", "offset", "reads"), [(8, 0, 1), (8, 8, 2), (0, 0, 3)])
def test_a_load_of_many_words_pays_for_each_read(image, lines, offset, reads):
    memory = replace(PLAIN, data_lines=lines, data_line_bytes=16, data_ways=lines)
    slow, ideal = Machine(image, memory=memory), Machine(image)
    address = ideal.symbol("table") + offset

    stall = slow.call("load_three", address).cycles - ideal.call("load_three", address).cycles

    assert stall == reads * WAIT


@pytest.mark.parametrize(("clock", "expected"), [("24 MHz", 4), ("150 MHz", 5), ("168 MHz", 6)])
def test_a_spec_gives_its_machine_the_wait_states_of_its_clock(image, clock, expected):
    spec = parse_spec({"scheme": "falcon", "device": "stm32f407", "clock": clock})

    assert cycles_a_line(machine_for(spec, image), "wide") == expected


@pytest.mark.parametrize(("keys", "expected"), [({}, 8), ({"ram_bus": "code"}, 4)])
def test_a_spec_names_the_bus_of_its_ram(image, keys, expected):
    spec = parse_spec({"scheme": "falcon", "device": "nrf52840", "ram_section": ".fast"} | keys)

    assert cycles_a_line(machine_for(spec, image), "wide", "_ram") == expected
