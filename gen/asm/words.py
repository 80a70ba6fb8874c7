"""The operations on words that every instruction set offers, under Arm's names.

A description that keeps to these, and to the rest of `falconet.asm.Kernel`, serves every core.
None of them reads the flags, or changes any that are read later.
"""

from abc import ABC, abstractmethod

from falconet.asm.code import Frame, Reg

# Inside a kernel's class, `str` is the store.
Text = str


class Words(ABC):
    @abstractmethod
    def mov(self, a: Reg | int, /, *, into: Reg | None = None, comment: Text = "") -> Reg: ...

    @abstractmethod
    def mvn(self, a: Reg | int, /, *, into: Reg | None = None, comment: Text = "") -> Reg: ...

    @abstractmethod
    def add(
        self, a: Reg, b: Reg | int, /, *, into: Reg | None = None, comment: Text = ""
    ) -> Reg: ...

    @abstractmethod
    def sub(
        self, a: Reg, b: Reg | int, /, *, into: Reg | None = None, comment: Text = ""
    ) -> Reg: ...

    @abstractmethod
    def rsb(
        self, a: Reg, b: Reg | int, /, *, into: Reg | None = None, comment: Text = ""
    ) -> Reg: ...

    @abstractmethod
    def and_(
        self, a: Reg, b: Reg | int, /, *, into: Reg | None = None, comment: Text = ""
    ) -> Reg: ...

    @abstractmethod
    def orr(
        self, a: Reg, b: Reg | int, /, *, into: Reg | None = None, comment: Text = ""
    ) -> Reg: ...

    @abstractmethod
    def eor(
        self, a: Reg, b: Reg | int, /, *, into: Reg | None = None, comment: Text = ""
    ) -> Reg: ...

    @abstractmethod
    def bic(
        self, a: Reg, b: Reg | int, /, *, into: Reg | None = None, comment: Text = ""
    ) -> Reg: ...

    @abstractmethod
    def lsl(
        self, a: Reg, count: Reg | int, /, *, into: Reg | None = None, comment: Text = ""
    ) -> Reg: ...

    @abstractmethod
    def lsr(
        self, a: Reg, count: Reg | int, /, *, into: Reg | None = None, comment: Text = ""
    ) -> Reg: ...

    @abstractmethod
    def asr(
        self, a: Reg, count: Reg | int, /, *, into: Reg | None = None, comment: Text = ""
    ) -> Reg: ...

    @abstractmethod
    def ror(
        self, a: Reg, count: Reg | int, /, *, into: Reg | None = None, comment: Text = ""
    ) -> Reg: ...

    @abstractmethod
    def mul(self, a: Reg, b: Reg, /, *, into: Reg | None = None, comment: Text = "") -> Reg: ...

    @abstractmethod
    def mla(
        self, a: Reg, b: Reg, addend: Reg, /, *, into: Reg | None = None, comment: Text = ""
    ) -> Reg: ...

    @abstractmethod
    def uxtb(self, a: Reg, /, *, into: Reg | None = None, comment: Text = "") -> Reg: ...

    @abstractmethod
    def uxth(self, a: Reg, /, *, into: Reg | None = None, comment: Text = "") -> Reg: ...

    @abstractmethod
    def sxtb(self, a: Reg, /, *, into: Reg | None = None, comment: Text = "") -> Reg: ...

    @abstractmethod
    def sxth(self, a: Reg, /, *, into: Reg | None = None, comment: Text = "") -> Reg: ...

    @abstractmethod
    def ldr(
        self,
        base: Reg | Frame,
        offset: Reg | int = 0,
        /,
        *,
        post: int = 0,
        into: Reg | None = None,
        comment: Text = "",
    ) -> Reg: ...

    @abstractmethod
    def ldrh(
        self,
        base: Reg | Frame,
        offset: Reg | int = 0,
        /,
        *,
        post: int = 0,
        into: Reg | None = None,
        comment: Text = "",
    ) -> Reg: ...

    @abstractmethod
    def ldrsh(
        self,
        base: Reg | Frame,
        offset: Reg | int = 0,
        /,
        *,
        post: int = 0,
        into: Reg | None = None,
        comment: Text = "",
    ) -> Reg: ...

    @abstractmethod
    def ldrb(
        self,
        base: Reg | Frame,
        offset: Reg | int = 0,
        /,
        *,
        post: int = 0,
        into: Reg | None = None,
        comment: Text = "",
    ) -> Reg: ...

    @abstractmethod
    def ldrsb(
        self,
        base: Reg | Frame,
        offset: Reg | int = 0,
        /,
        *,
        post: int = 0,
        into: Reg | None = None,
        comment: Text = "",
    ) -> Reg: ...

    @abstractmethod
    def str(
        self,
        value: Reg,
        base: Reg | Frame,
        offset: Reg | int = 0,
        /,
        *,
        post: int = 0,
        comment: Text = "",
    ) -> None: ...

    @abstractmethod
    def strh(
        self,
        value: Reg,
        base: Reg | Frame,
        offset: Reg | int = 0,
        /,
        *,
        post: int = 0,
        comment: Text = "",
    ) -> None: ...

    @abstractmethod
    def strb(
        self,
        value: Reg,
        base: Reg | Frame,
        offset: Reg | int = 0,
        /,
        *,
        post: int = 0,
        comment: Text = "",
    ) -> None: ...
