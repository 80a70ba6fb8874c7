"""The functions and tables of one assembly file."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Concatenate, Generic, ParamSpec, TypeVar

from falconet.asm.code import BuilderError, Flow, Table
from falconet.asm.kernel import Kernel, naming_the_line
from falconet.asm.listing import Dialect, Function, Line

Knobs = ParamSpec("Knobs")
K = TypeVar("K", bound=Kernel)


@dataclass
class Module(ABC):
    """A file for any instruction set. Names are whole symbols, with the default prefix."""

    doc: str = ""
    functions: list[Function] = field(default_factory=list, kw_only=True)
    tables: list[Table] = field(default_factory=list, kw_only=True)

    @property
    @abstractmethod
    def dialect(self) -> Dialect: ...

    @property
    def features(self) -> frozenset[str]:
        """Those of `falconet.spec.cores.FEATURES` that its instructions use."""
        return frozenset().union(*(function.features for function in self.functions))

    @property
    def uses_fpu(self) -> bool:
        return "fpu" in self.features

    def table(self, name: str, values: Iterable[int], *, width: int = 4, doc: str = "") -> Table:
        """Add a table, private to the file, of signed or unsigned entries of `width` bytes."""
        self._claim(name)
        if width not in (1, 2, 4, 8):
            raise BuilderError(f"{name}: entries have 1, 2, 4 or 8 bytes, not {width}")
        entries, limit = tuple(values), 1 << 8 * width
        for value in entries:
            if not -limit // 2 <= value < limit:
                raise BuilderError(f"{name}: {value} does not fit {width} bytes")
        self.tables.append(Table(name, width, tuple(value % limit for value in entries), doc))
        return self.tables[-1]

    def _claim(self, name: str) -> None:
        if name in [f.name for f in self.functions] + [table.name for table in self.tables]:
            raise BuilderError(f"{name} is defined twice")


class ModuleOf(Module, Generic[K]):
    """A file under construction, whose descriptions write to one instruction set's kernel."""

    def function(
        self,
        name: str,
        describe: Callable[Concatenate[K, Knobs], None],
        /,
        *arguments: Knobs.args,
        **knobs: Knobs.kwargs,
    ) -> Function:
        """Run a description and add its code. Its docstring becomes the contract."""
        self._claim(name)
        kernel = self._start(name)
        kernel.doc = inspect.getdoc(describe) or ""
        try:
            with naming_the_line():
                describe(kernel, *arguments, **knobs)
            if not kernel.code or kernel.code[-1].flow not in (Flow.RETURN, Flow.JUMP):
                kernel.returns()
            self.functions.append(self._finish(kernel))
        except BuilderError as error:
            raise BuilderError(f"{name}: {error}") from error
        return self.functions[-1]

    @abstractmethod
    def _start(self, name: str) -> K: ...

    @abstractmethod
    def _finish(self, kernel: K) -> Function: ...


def finished(
    kernel: Kernel, lines: Iterable[Line], stack_bytes: int, features: frozenset[str]
) -> Function:
    names = (kernel.registers.names[number] for number in kernel.registers.arguments)
    parameters = {name: reg.name for name, reg in zip(names, kernel.parameters, strict=False)}
    return Function(
        kernel.name, kernel.doc, kernel.exported, parameters, tuple(lines), stack_bytes, features
    )
