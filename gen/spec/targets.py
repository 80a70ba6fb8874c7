"""The view of a core that gen/build, gen/check and gen/measure still take. Use `Core`."""

from dataclasses import dataclass

from falconet.spec.cores import Core, cores


@dataclass(frozen=True)
class Target:
    described: Core

    @property
    def core(self) -> str | None:
        return None if self.described.is_host else self.described.cpu

    @property
    def is_arm(self) -> bool:
        return not self.described.is_host

    def float_flags(self, float_abi: str) -> tuple[str, ...]:
        return self.described.configured(float_abi=float_abi).float_flags


TARGETS = {name: Target(core) for name, core in cores().items()}
