"""The command line: argument parsing and printing, and nothing else."""

from ._app import check_script, main

__all__ = ["check_script", "main"]
