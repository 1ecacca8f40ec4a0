"""The comparison in a terminal."""

from rich import box
from rich.console import Console, JustifyMethod
from rich.table import Table as Grid
from rich.text import Text

from eurobench_dagster.analysis.comparison import Comparison
from eurobench_dagster.analysis.tables import Cell, Table, sections

_MIN_MODEL_WIDTH = 12


def print_tables(comparison: Comparison, console: Console) -> None:
    for section in sections(comparison):
        console.print(_text(f"== {section.title} ==", "bold"), end="\n\n")
        for whole in (table for table in section.tables if not table.long):
            for table in [whole] if whole.topic == "scores" else whole.by_model():
                console.print(_text(table.title, "bold"))
                console.print(_grid(table, console.width), soft_wrap=False, crop=False)
                console.print()
    console.print("Percent or points, with 95% intervals. --html and --json add subjects.")


def print_notes(comparison: Comparison, console: Console) -> None:
    for note in comparison.notes:
        console.print(_text(f"Note: {note}", "yellow"))


def _grid(table: Table, room: int) -> Grid:
    rows = [[_text(cell) for cell in row] for row in table.rows]
    cells = {name: max(row[place].cell_len for row in rows) for place, name in enumerate(table.header)}
    widths = _widths(cells, room)
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, width=_total(widths))
    for place, (name, width) in enumerate(widths.items()):
        justify: JustifyMethod = "right" if place in table.numbers else "left"
        grid.add_column(_text(name), justify=justify, overflow="fold", width=width)
    for row in rows:
        grid.add_row(*row)
    return grid


def _widths(cells: dict[str, int], room: int) -> dict[str, int]:
    """With too little room, headings and then models' names wrap. Figures never do."""
    widths = {name: max(width, len(name)) for name, width in cells.items()}
    if _total(widths) > room:
        widths = {name: max(width, *map(len, name.split(" "))) for name, width in cells.items()}
    if _total(widths) > room and "Model" in widths:
        widths["Model"] = max(_MIN_MODEL_WIDTH, widths["Model"] - (_total(widths) - room))
    return widths


def _total(widths: dict[str, int]) -> int:
    return sum(widths.values()) + 2 * (len(widths) - 1)


def _text(cell: Cell, style: str = "") -> Text:
    """Names come from the logs, and must not steer the terminal."""
    text = f"{cell:,}" if isinstance(cell, int) else str(cell)
    return Text("".join(char if char.isprintable() else "\N{REPLACEMENT CHARACTER}" for char in text), style)
