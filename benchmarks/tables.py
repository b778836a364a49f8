from collections.abc import Iterable, Sequence
from statistics import mean

type Row = Sequence[str | float]


def print_table(header: Sequence[str], rows: Iterable[Row]) -> None:
    """As Markdown, ready for the manual."""
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
    print()


def with_mean(rows: Sequence[Row]) -> list[Row]:
    """Adds a row with the mean of each column of numbers. The first column names the rows."""
    _, *columns = zip(*rows, strict=True)
    return [*rows, ["mean", *("" if isinstance(c[0], str) else mean(c) for c in columns)]]
