"""The entry point: finds the command, and turns every failure into a message and a status."""

import os
import sys
from importlib import import_module

import click

from falconet import __version__
from falconet.cli.usage import StrictGroup
from falconet.errors import FalconetError, InputError, suggestion

# Each is the object of that name in the module of that name, imported only when it is used.
COMMANDS = (
    *("devices", "init", "build", "measure", "compare", "explore", "tune", "check", "export"),
    *("keygen", "sign", "verify", "key", "image", "tables", "bench"),
)
INTERRUPTED = 130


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


def _fail(message: str, status: int) -> int:
    click.echo(f"Error: {message}", err=True)
    return status


def run(arguments: list[str] | None = None) -> int:
    """The exit status: 0; 1 for a failed check, signature or build; 2 for bad usage or input."""
    try:
        return falconet.main(arguments, prog_name="falconet", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except FalconetError as error:
        return _fail(str(error), error.exit_status)
    except click.Abort:
        return _fail("Interrupted.", INTERRUPTED)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        return _fail(f"{place}{error.strerror or error}.", InputError.exit_status)
    except Exception as error:
        if os.environ.get("FALCONET_DEBUG"):
            raise
        return _fail(
            f"This is a bug in Falconet: {type(error).__name__}: {error}. "
            "FALCONET_DEBUG=1 shows where.",
            FalconetError.exit_status,
        )


def main() -> None:
    # Our matrices are small. More threads only spin, and take cores from the builds.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.exit(run())
