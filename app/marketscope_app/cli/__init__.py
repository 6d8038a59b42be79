"""The `marketscope` command. Each module here that defines a click `command` is a subcommand."""

import importlib
import io
import pkgutil
import sys

import click

from marketscope.errors import unknown_name
from marketscope.interrupts import interruptible
from marketscope_app.compute.interpreter import tune_interpreter


class Commands(click.Group):
    """Imports only the subcommand that is used, so that each starts quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [each.name for each in pkgutil.iter_modules(__path__) if each.name[0] != "_"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in self.list_commands(ctx):
            raise click.UsageError(unknown_name("command", cmd_name, self.list_commands(ctx)))
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command


@click.group(cls=Commands, epilog="Example: marketscope serve")
@click.version_option(package_name="marketscope")
def marketscope() -> None:
    """Market fragmentation, herding and long memory: the dashboard and its batch tools."""


def main(arguments: list[str] | None = None) -> None:
    """Exit with 0, or with 2 for bad input, 1 for a failure and 130 when interrupted."""
    tune_interpreter()
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):  # a Windows code page has no β or γ
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        with interruptible():
            sys.exit(marketscope.main(arguments, "marketscope", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        message, status = error.format_message(), 2
    except click.ClickException as error:
        message, status = f"Error: {error.format_message()}", error.exit_code
    except ValueError as error:
        message, status = f"Error: {error}", 2
    except OSError as error:
        message, status = f"Error: {error}", 1
    except click.Abort:
        message, status = "Interrupted.", 130
    click.echo(message, err=True)
    sys.exit(status)
