"""The benchmark's tables as one figure."""

from typing import Any

from .tables import Report, Table


def draw(report: Report, figure: Any) -> None:
    (rules, inputs), (candidates, verdicts) = figure.subplots(2, 2)
    table = report.tables["rules"]
    rows = table.rows[1:-1]
    rules.barh([row[0] for row in rows], [row[table.columns.index("Gap closed")] or 0 for row in rows])
    rules.set(title="Gap closed, by rule (cut off at -20)", xlabel="%", xlim=(-20, 100))
    _lines(inputs, report.tables["inputs"])
    _lines(candidates, report.tables["candidates"])
    curve = report.tables["thresholds"]
    for column in range(1, len(curve.columns), 2):
        points = [row[column : column + 2] for row in curve.rows]
        verdicts.plot(*zip(*points, strict=True), marker=".", label=curve.columns[column].split()[0])
    verdicts.set(title="`verified`, as the threshold moves", xlabel="coverage, %", ylabel="right, %")
    for axes in (inputs, candidates, verdicts):
        axes.legend(fontsize=8)
        axes.grid(alpha=0.3)


def _lines(axes: Any, table: Table) -> None:
    steps, *series = zip(*table.rows, strict=True)
    for name, values in zip(table.columns[1:], series, strict=True):
        axes.plot(steps, values, marker=".", label=name)
    axes.set(title=table.title, xlabel=table.columns[0], ylabel="%")
