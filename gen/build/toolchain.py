"""The compiler and its flags. Every compile and link goes through a Toolchain, Meson's included."""

import hashlib
import os
import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from falconet.build import tools
from falconet.build.native_compiler import command_words, native_compiler, split_words
from falconet.errors import BuildError, InputError, SetupError
from falconet.spec.cores import HOST, Core, cores
from falconet.spec.model import Spec


def _undefined(symbols: Iterable[str]) -> list[str]:
    return [f"-Wl,--undefined={name}" for name in symbols]


@dataclass(frozen=True)
class Toolchain:
    """`cc` is a command, or empty for the target's usual one. `cflags` follow the spec's flags.

    Without a `spec`, it compiles Falconet's own helpers, for this machine.
    """

    cc: tuple[str, ...] = ()
    cflags: tuple[str, ...] = ()
    spec: Spec | None = None

    @classmethod
    def parse(cls, cc: str | None, cflags: str | None) -> "Toolchain":
        command = command_words("--cc", cc or "")
        if cc is not None and not command:
            raise InputError("--cc is empty. Give a compiler, such as clang.")
        flags = split_words("--cflags", cflags or "")
        for word in (*command, *flags):
            if not word.isprintable() or "'" in word:
                raise InputError(f"Meson cannot pass on {word!r}: it has a ' or a line break.")
        return cls(command, flags)

    def for_spec(self, spec: Spec) -> "Toolchain":
        return replace(self, spec=spec)

    # ---- What it is ----

    @property
    def is_custom(self) -> bool:
        return bool(self.cc or self.cflags)

    @property
    def name(self) -> str:
        """For a folder of its own."""
        return hashlib.sha256(repr((self.cc, self.cflags)).encode()).hexdigest()[:12]

    @property
    def core(self) -> Core:
        return self.spec.core if self.spec else cores()[HOST]

    @property
    def is_cross(self) -> bool:
        return not self.core.is_host

    @property
    def driver(self) -> tuple[str, ...]:
        if self.cc or self.is_cross:
            return self.cc or (self.core.tools.gcc,)
        return native_compiler(prefer_cc=self.spec is not None)

    @property
    def version(self) -> str:
        return tools.version_of(self.driver[0])

    @property
    def is_clang(self) -> bool:
        return "clang" in self.version

    @property
    def uses_lto(self) -> bool:
        switches = [word for word in (*self.cc, *self.cflags) if "-lto" in word or "-flto" in word]
        return bool(switches) and switches[-1] != "-fno-lto"

    def optimizes(self) -> bool:
        levels = [word for word in self.cflags if word.startswith("-O")]
        return levels[-1:] != ["-O0"]

    # ---- Its command and flags ----

    def command(self) -> list[str]:
        """The compiler, told of the core. The flags of its FPU are not among these."""
        command, usual = list(self.driver), self.core.tools
        if self.is_cross and self.is_clang:
            if not any(word.startswith(("--target", "-target")) for word in command):
                command.append(f"--target={usual.clang_target}")
            command += usual.clang_flags
        elif self.is_cross and self.cc:
            # The letters that start a triple name the instruction set, whatever follows them.
            machine = self._ask("-dumpmachine")
            if not machine.startswith(re.split("[^a-z]", usual.gcc)[0]):
                raise InputError(
                    f"{command[0]} compiles for {machine}, not for {self.core.target}. "
                    f"Give {usual.gcc} or clang."
                )
        return [*command, *self.core.machine_flags]

    def compile_flags(self) -> list[str]:
        if self._is_freestanding:
            return [*self.core.freestanding_flags, *self.cflags]
        if self._borrows_libraries:
            return ["-idirafter", str(self._c_library_headers()), *self.cflags]
        return list(self.cflags)

    def linker_flags(self) -> list[str]:
        """Those that any link needs, even one without libraries."""
        if self.is_clang and (self.is_cross or self.uses_lto):
            tools.require("ld.lld")
            return ["-fuse-ld=lld", *self.cflags, "-Wno-unused-command-line-argument"]
        return list(self.cflags)

    def libraries(self) -> list[str]:
        if self._is_freestanding:
            return ["-nostdlib", str(self.gcc_file("libgcc.a"))]
        if self._borrows_libraries:
            return ["-nostdlib", *(str(self.gcc_file(name)) for name in ("libc.a", "libgcc.a"))]
        # GCC tells the linker of these only after link-time optimisation, which is too late.
        late = self.uses_lto and self.is_cross
        return _undefined(["memcpy", "memmove", "memset"] if late else [])

    def gcc_file(self, name: str) -> Path:
        """A library of the core's usual GCC, in the variant for this core. It may not exist."""
        question = [*self.core.flags, f"-print-file-name={name}"]
        return Path(os.sep, Toolchain(spec=self.spec)._ask(*question)).resolve()

    def archiver(self) -> list[str]:
        """Only the compiler's own can index objects that hold intermediate code."""
        if self.uses_lto and self.is_clang:
            return [tools.require(self._ask("-print-prog-name=llvm-ar"))]
        owner = Toolchain(spec=self.spec) if self.is_cross and self.is_clang else self
        archiver = tools.require(owner._ask("-print-prog-name=ar"))
        if self.uses_lto:
            return [archiver, "--plugin", self._ask("-print-file-name=liblto_plugin.so")]
        return [archiver]

    def machine_file(self) -> str:
        """Meson's settings for this toolchain. They override those of the target's cross file."""

        def array(words: list[str]) -> str:
            return "[" + ", ".join(f"'{word}'" for word in words) + "]"

        lines = [
            "[binaries]",
            f"c = {array(self.command())}",
            f"ar = {array(self.archiver())}",
            "[built-in options]",
            f"c_args = {array(self.compile_flags())}",
            f"c_link_args = {array([*self.linker_flags(), *self.libraries()])}",
        ]
        return "\n".join(lines) + "\n"

    def object_command(self, level: str, *, assembly: bool = False) -> list[str]:
        """Compiles a library's source as meson.build does. A test holds the two together."""
        command = [*self.command(), *self.core.float_flags]
        command += ["-ffunction-sections", "-fdata-sections"]
        command += [] if assembly else ["-std=c99", f"-O{level}"]
        return [*command, *([] if self.is_cross else ["-fPIC"]), *self.compile_flags()]

    # ---- Running it. Each call runs in the folder of its output. ----

    def compile(self, source: Path, output: Path, level: str, *flags: str) -> None:
        command = self.object_command(level, assembly=source.suffix == ".S")
        self._run([*command, *flags, "-c", source], output, f"Compiling {source.name}")

    def archive(self, objects: Sequence[Path], output: Path) -> None:
        command: tools.Command = [*self.archiver(), "csrD", output, *objects]
        tools.run(command, what="Archiving", folder=output.parent)

    def link_image(
        self, inputs: tools.Command, output: Path, level: str, roots: Iterable[str]
    ) -> None:
        """Just what `roots` need, for Python to call: a shared library, or the board's image."""
        if self.is_cross:
            script = str(self.core.board.linker_script_path)
            kind = ["-nostartfiles", "-T", script, "-Wl,--gc-sections,--entry=0"]
        else:
            kind = ["-shared", "-fPIC", "-Wl,-Bsymbolic-functions"]
        command = [*self._link_command(level, roots), *kind, *inputs, *self.libraries()]
        self._run(command, output, "Linking")

    def link_alone(self, archive: Path, output: Path, level: str, roots: Iterable[str]) -> None:
        """The whole archive as one object of machine code, with nothing added."""
        command = [*self._link_command(level, roots), "-nostdlib", "-r"]
        if self.uses_lto and not self.is_clang:
            command.append("-flinker-output=nolto-rel")
        self._run([*command, *whole_archive(archive)], output, "Linking the library alone")

    def build_program(self, arguments: tools.Command, output: Path) -> None:
        """Compile and link in one step."""
        self._run([*self.command(), *arguments], output, f"Building {output.name}")

    def require_usable(self) -> None:
        """Flags that the compiler refuses are bad input, not a failed build."""
        trial = [*self.object_command("0"), "-w", "-xc", "-E", "-"]
        tools.run(trial, what=f"Trying {self.driver[0]} with these flags", failure=InputError)

    def require_working(self, folder: Path) -> None:
        """After a failed build, tells a broken compiler from a fault in the sources."""
        source = folder / "trial.c"
        header = "stdint.h" if self._is_freestanding else "string.h"
        source.write_text(f"#include <{header}>\nextern int trial;\nint trial = 1;\n")
        kind = ["-nostdlib", "-r"] if self.is_cross else ["-shared"]
        command = [*self.object_command("0"), *self.linker_flags(), *kind]
        command += [source.name, "-o", "trial.o"]
        try:
            tools.run(command, what="A trial of the compiler", folder=folder)
        except BuildError as error:
            packages = tools.packages_for(self.core.tools.gcc)
            packages += "" if self.is_cross else " and libc6-dev"
            raise SetupError(
                f"{self.driver[0]} cannot build even an empty program. Repair it, or on Debian "
                f"install {packages}. {error}"
            ) from None

    def _link_command(self, level: str, roots: Iterable[str]) -> list[str]:
        command = [*self.command(), *self.core.float_flags, f"-O{level}"]
        return [*command, *self.linker_flags(), *_undefined(roots)]

    def _run(self, command: tools.Command, output: Path, what: str) -> None:
        try:
            tools.run([*command, "-o", output], what=what, folder=output.parent)
        except BuildError:
            self.require_working(output.parent)
            raise

    def _ask(self, *question: str) -> str:
        return tools.run([*self.driver, *question], what=f"Asking {self.driver[0]}").strip()

    @property
    def _is_freestanding(self) -> bool:
        return self.is_cross and self.core.tools.c_library is None

    @property
    def _borrows_libraries(self) -> bool:
        """Debian's clang has no C library for a device, so it uses that of the core's GCC."""
        own = any(word.startswith(("--sysroot", "--config")) for word in (*self.cc, *self.cflags))
        return self.is_cross and self.is_clang and not own

    def _c_library_headers(self) -> Path:
        """Where the core's GCC finds string.h."""
        rule = Toolchain(spec=self.spec)._ask("-M", "-include", "string.h", "-xc", "-")
        header = next(word for word in shlex.split(rule) if word.endswith("/string.h"))
        return Path(header.strip()).parent.resolve()


def whole_archive(archive: Path) -> tools.Command:
    """Linker inputs that take every member, whether or not anything refers to it."""
    return ["-Wl,--whole-archive", archive, "-Wl,--no-whole-archive"]
