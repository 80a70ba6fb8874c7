"""One instruction of any instruction set, as text."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Instruction:
    """What a decoder gives. `name` is the mnemonic without suffixes; empty for no instruction."""

    size: int
    name: str
    mnemonic: str
    text: str

    @property
    def operands(self) -> list[str]:
        return self.text.split(", ") if self.text else []

    def __str__(self) -> str:
        return f"{self.mnemonic} {self.text}".strip()
