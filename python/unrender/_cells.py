"""The native part's rows as dicts and as Arrow data."""

from __future__ import annotations

from datetime import date, datetime
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import pyarrow

Columns: TypeAlias = list[tuple[str, str, str, bool]]
"""Each one's name and type, the type of an array's values, and whether its times are in UTC."""


def _as_time(clock: type[date], cell: Any) -> Any:
    if isinstance(cell, list):
        return [_as_time(clock, item) for item in cell]
    return cell and clock.fromisoformat(cell.replace("Z", "+00:00"))


def _typed(columns: Columns, rows: list[list[Any]]) -> list[list[Any]]:
    for place, (_, kind, item_kind, _) in enumerate(columns):
        if clock := {"date": date, "datetime": datetime}.get(item_kind if kind == "array" else kind):
            for row in rows:
                row[place] = _as_time(clock, row[place])
    return rows


def as_dicts(columns: Columns, rows: list[list[Any]]) -> list[dict[str, Any]]:
    return [{name: cell for (name, *_), cell in zip(columns, row, strict=True)} for row in _typed(columns, rows)]


def as_arrow(columns: Columns, rows: list[list[Any]]) -> pyarrow.Table:
    """With the types of the Parquet output."""
    # Not at the top, where it would slow down every start of the command.
    import pyarrow

    def arrow_type(kind: str, item_kind: str, is_utc: bool) -> pyarrow.DataType:
        if kind == "array":
            return pyarrow.list_(pyarrow.field("element", arrow_type(item_kind, "", is_utc)))
        if kind == "datetime":
            return pyarrow.timestamp("us", "UTC" if is_utc else None)
        aliases = {"integer": "int64", "number": "double", "boolean": "bool", "date": "date32"}
        return pyarrow.type_for_alias(aliases.get(kind, "string"))

    schema = pyarrow.schema((column[0], arrow_type(*column[1:])) for column in columns)
    return pyarrow.table([*zip(*_typed(columns, rows), strict=True)] or [()] * len(columns), schema=schema)
