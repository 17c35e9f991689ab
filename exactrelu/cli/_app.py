"""The program: finding its commands, and turning failures into a line and an exit status."""

import importlib
import pkgutil
import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from exactrelu.errors import InputError

from . import commands
from ._output import note


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run the command line.

    The exit status is 0 when done, 1 for an unexpected verdict or an invalid certificate,
    2 for bad input or a limit reached, and 130 after Ctrl-C.
    """
    # Exact results are often longer than the 4,300 digits that Python prints by default.
    digit_limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    try:
        sys.exit(_application()(arguments, prog_name="exactrelu", standalone_mode=False) or 0)
    except typer.TyperException as error:
        _fail(error.format_message())
    except InputError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        _fail("out of memory; try a smaller network or domain")
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        sys.set_int_max_str_digits(digit_limit)


def check_script(path: str) -> NoReturn:
    """Run ``exactrelu check`` on a proof script, with the script's own arguments.

    A script ends in ``if __name__ == "__main__": check_script(__file__)``.
    """
    main(["check", path, *sys.argv[1:]])


def _application() -> typer.Typer:
    # Plain help, because Rich's takes longer to import than everything else together.
    application = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    application.callback()(_program)
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        application.command(found.name)(getattr(module, found.name))
    return application


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"exactrelu {version('exactrelu')}")
        raise typer.Exit


def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Exact reasoning about ReLU networks: regions, distances and checked bounds."""


def _fail(message: str) -> NoReturn:
    note(f"error: {message}")
    sys.exit(2)
