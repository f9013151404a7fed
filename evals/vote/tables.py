"""What the voting benchmarks report."""

from ...core.results.base import Record

Cell = str | int | float | None


class Table(Record):
    title: str
    columns: list[str]
    rows: list[list[Cell]]

    def markdown(self) -> str:
        lines = [self.columns, ["---"] * len(self.columns), *self.rows]
        cells = [["" if cell is None else str(cell) for cell in line] for line in lines]
        return "\n".join([self.title, "", *(f"| {' | '.join(line)} |" for line in cells)])


class Report(Record):
    tables: dict[str, Table]


def percent(part: float, whole: float) -> float | None:
    return round(100 * part / whole, 1) if whole else None
