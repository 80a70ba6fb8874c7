"""What `falconet tune` chooses for an STM32F407 at two clocks, for the table in docs/tuning.md.

.venv/bin/python benchmarks/clocks.py
"""

from falconet.explore.budget import best_build, limits_of
from falconet.explore.lab import laboratory
from falconet.explore.search import Search
from falconet.explore.trials import trial
from falconet.spec.files import parse_spec

VERIFIER = {"scheme": "falcon", "device": "stm32f407", "operations": "verify"}
CLOCKS_MHZ = (24, 168)
BUDGETS = ("4 KiB", "8 KiB", "1 MiB")


def kernels_in_words(pins: dict) -> str:
    keccak, ntt = pins["keccak"], pins["ntt"]
    rounds = twiddles = "portable C"
    if keccak != "c":
        rounds = keccak["steps"]
        rounds += f", {keccak['rounds_per_loop']} a loop" if rounds == "scheduled" else ""
    if ntt != "c":
        twiddles = f"{ntt['twiddles']}, {ntt['layers']} a pass, unroll {ntt['unroll']}"
    return f"{rounds} | {twiddles}"


def main() -> None:
    at_clocks = " | ".join(f"Cycles at {clock} MHz" for clock in CLOCKS_MHZ)
    kernels = "Keccak's rounds | NTT's twiddles and layers"
    print(f"| Budget | Tuned for | {kernels} | Flash | {at_clocks} |")
    print("|---|--:|---|---|--:|--:|--:|")
    with laboratory() as lab:
        for flash in BUDGETS:
            for tuned in CLOCKS_MHZ:
                spec = parse_spec(VERIFIER | {"clock": f"{tuned} MHz", "budget": {"flash": flash}})
                best = best_build(Search(lab, spec, "verify", peak=True), limits_of(spec))
                cells = [flash, f"{tuned} MHz", kernels_in_words(best.spec.kernels)]
                cells.append(f"{best.costs.flash:,}")
                for clock in CLOCKS_MHZ:
                    moved = best.spec.model_copy(update={"clock": clock * 1_000_000})
                    cycles = f"{trial(moved, 'verify').costs.speed:,}"
                    cells.append(f"**{cycles}**" if clock == tuned else cycles)
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
