"""Writes C functions of AVX2 intrinsics. Expressions are text; the C compiler does the rest."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

INDENT = "    "


def call(function: str, *arguments: object) -> str:
    return f"{function}({', '.join(map(str, arguments))})"


class Intrinsics:
    """`mm256.add_epi16(a, b)` is the text `_mm256_add_epi16(a, b)`."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix

    def __getattr__(self, name: str) -> Callable[..., str]:
        return lambda *arguments: call(self._prefix + name, *arguments)


mm256 = Intrinsics("_mm256_")
mm128 = Intrinsics("_mm_")


class Function:
    """One C function. `head` is all that stands before its body."""

    def __init__(self, head: str, doc: str) -> None:
        self.head, self.doc = head, doc
        self.lines: list[str] = []
        self._depth = 1
        self._names: Counter[str] = Counter()

    def do(self, statement: str) -> None:
        self._line(f"{statement};")

    def comment(self, text: str) -> None:
        self._line(f"/* {text} */")

    def let(self, c_type: str, name: str, value: str) -> str:
        """Declare a variable, and return its name: `name`, numbered from its second use on."""
        self._names[name] += 1
        unique = name if self._names[name] == 1 else f"{name}_{self._names[name]}"
        self.do(f"{c_type}{'' if c_type.endswith('*') else ' '}{unique} = {value}")
        return unique

    def integers(self, name: str, value: str) -> str:
        return self.let("__m256i", name, value)

    def doubles(self, name: str, value: str) -> str:
        return self.let("__m256d", name, value)

    @contextmanager
    def block(self, head: str) -> Iterator[None]:
        outer = self._names.copy()
        self._line(f"{head} {{".lstrip())
        self._depth += 1
        yield
        self._depth -= 1
        self._line("}")
        self._names = outer

    @contextmanager
    def loop(self, index: str, stop: int | str, *, start: int = 0, step: int = 1) -> Iterator[str]:
        advance = f"{index}++" if step == 1 else f"{index} += {step}"
        with self.block(f"for (size_t {index} = {start}; {index} < {stop}; {advance})"):
            yield index

    def _line(self, text: str) -> None:
        self.lines.append(INDENT * self._depth + text)


@dataclass
class Module:
    """The functions of one file.

    For each portable function NAME in `replaces`, NAME_avx2 runs in its place on a CPU with AVX2.
    That is one of `functions`, or is written by hand in one of the `includes`.
    """

    doc: str
    includes: Sequence[str] = ()
    replaces: list[str] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)

    def replacement(self, result: str, name: str, parameters: str, doc: str) -> Function:
        """What replaces the portable function `name`, with the same parameters and contract."""
        self.replaces.append(name)
        return self._add(f"FALCONET_AVX2_ENTRY {result} {name}_avx2({parameters})", doc)

    def helper(
        self, result: str, name: str, parameters: str, doc: str, *, inline: bool = False
    ) -> Function:
        """A static function. Its name must be unique in the library."""
        kind = "FALCONET_AVX2_INLINE" if inline else "FALCONET_AVX2_STATIC"
        return self._add(f"{kind} {result} {name}({parameters})", doc)

    def _add(self, head: str, doc: str) -> Function:
        self.functions.append(Function(head, doc))
        return self.functions[-1]
