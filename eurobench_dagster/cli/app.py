"""The `eurobench` command."""

import sys

import typer

from eurobench_dagster.errors import EuroBenchError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def main() -> None:
    try:
        app()
    except EuroBenchError as error:
        sys.exit(f"Error: {error}")
