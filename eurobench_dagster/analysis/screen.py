"""The comparison in a terminal."""

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from eurobench_dagster.analysis.comparison import Comparison
from eurobench_dagster.analysis.tables import Cell, Table, sections


def print_tables(comparison: Comparison, console: Console) -> None:
    for section in sections(comparison):
        console.print(_text(f"== {section.title} ==", "bold"), end="\n\n")
        for whole in (table for table in section.tables if not table.long):
            for table in [whole] if whole.topic == "scores" else whole.by_model():
                console.print(_text(table.title, "bold"))
                console.print(_grid(table), soft_wrap=False)
                console.print()
    console.print("Percent or points, with 95% intervals. --html and --json add subjects.")


def print_notes(comparison: Comparison, console: Console) -> None:
    for note in comparison.notes:
        console.print(_text(f"Note: {note}", "yellow"))


def _grid(table: Table) -> Grid:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, header_style="")
    for place, name in enumerate(table.header):
        grid.add_column(_text(name), justify="right" if place in table.numbers else "left", overflow="fold")
    for row in table.rows:
        grid.add_row(*map(_text, row))
    return grid


def _text(cell: Cell, style: str = "") -> Text:
    """Names come from the logs, and must not steer the terminal."""
    text = f"{cell:,}" if isinstance(cell, int) else str(cell)
    return Text("".join(char if char.isprintable() else "\N{REPLACEMENT CHARACTER}" for char in text), style)
