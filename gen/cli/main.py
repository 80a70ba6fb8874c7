"""The entry point: finds the command, and turns every failure into a message and a status."""

import errno
import os
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import click

from falconet import __version__
from falconet.cli import streams
from falconet.cli.usage import StrictGroup
from falconet.errors import FalconetError, suggestion

# Each is the object of that name in the module of that name, imported only when it is used.
COMMANDS = (
    *("devices", "init", "build", "measure", "compare", "explore", "tune", "check", "export"),
    *("keygen", "sign", "verify", "key", "image", "tables", "bench"),
)
INTERRUPTED = 130
_OUTPUT_REMEDY = "Send the output to a file, or to a program that reads all of it."
_REMEDIES = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT), "Make room on that disk, or write to another."),
    errno.EFBIG: "Raise the limit on the size of files (ulimit -f).",
    errno.EMFILE: "Raise the limit on open files (ulimit -n).",
    errno.EROFS: "Choose a folder that you can write.",
    errno.EBADF: f"A standard stream is closed. {_OUTPUT_REMEDY}",
}


class _Commands(StrictGroup):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            raise click.UsageError(
                f'No command "{cmd_name}". Commands: {", ".join(COMMANDS)}.'
                + suggestion(cmd_name, COMMANDS)
            )
        command: click.Command = getattr(import_module(f"falconet.cli.{cmd_name}"), cmd_name)
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="%(prog)s %(version)s")
def falconet() -> None:
    """Generate Falcon and FN-DSA signature libraries tuned for one device."""


def _fail(message: str, status: int = FalconetError.exit_status) -> int:
    with suppress(OSError):
        click.echo(f"Error: {message}", err=True)
    return status


def _remedy(error: OSError) -> str:
    if error.errno == errno.ENOENT:
        try:
            Path.cwd()
        except FileNotFoundError:
            return "The current folder was deleted. Change to one that exists."
    return _REMEDIES.get(error.errno or 0, "")


def run(arguments: list[str] | None = None) -> int:
    """The exit status: 0; 1 for a failed signature, check or budget; 2 for any other failure."""
    try:
        status: int = falconet.main(arguments, prog_name="falconet", standalone_mode=False) or 0
        sys.stdout.flush()
        return status
    except click.ClickException as error:
        with suppress(OSError):
            error.show()
        return FalconetError.exit_status
    except FalconetError as error:
        return _fail(str(error), error.exit_status)
    except (click.Abort, KeyboardInterrupt):
        return _fail("Interrupted.", INTERRUPTED)
    except (SystemExit, BrokenPipeError) as error:
        # Click and Rich answer a broken pipe by exiting with status 1.
        if isinstance(error, SystemExit) and not error.code:
            return 0
        return _fail(f"The pipe for the output is closed. {_OUTPUT_REMEDY}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        return _fail(f"{place}{error.strerror or error}. {_remedy(error)}".rstrip())
    except MemoryError:
        return _fail("Out of memory. Free some, or raise the limit (ulimit -v).")
    except Exception as error:
        if os.environ.get("FALCONET_DEBUG"):
            raise
        if isinstance(error, ImportError):
            return _fail(f"{error}. The installation is incomplete: install Falconet again.")
        return _fail(
            f"This is a bug in Falconet: {type(error).__name__}: {error}. "
            "FALCONET_DEBUG=1 shows where."
        )


def main() -> None:
    # Our matrices are small. More threads only spin, and take cores from the builds.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    streams.prepare()
    status = run()
    streams.drop_unwritten()
    sys.exit(status)
