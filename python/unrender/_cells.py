"""The native part's rows as dicts and as Arrow data."""

from __future__ import annotations

from datetime import date, datetime
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import pyarrow

Columns: TypeAlias = list[tuple[str, str, bool]]
"""Each one's name and type, and whether its times are in UTC."""


def _typed(columns: Columns, rows: list[list[Any]]) -> list[list[Any]]:
    for place, (_, kind, _) in enumerate(columns):
        if clock := {"date": date, "datetime": datetime}.get(kind):
            for row in rows:
                row[place] = row[place] and clock.fromisoformat(row[place].replace("Z", "+00:00"))
    return rows


def as_dicts(columns: Columns, rows: list[list[Any]]) -> list[dict[str, Any]]:
    return [{name: cell for (name, _, _), cell in zip(columns, row, strict=True)} for row in _typed(columns, rows)]


def as_arrow(columns: Columns, rows: list[list[Any]]) -> pyarrow.Table:
    """With the types of the Parquet output."""
    # Not at the top, where it would slow down every start of the command.
    import pyarrow

    def arrow_type(kind: str, is_utc: bool) -> pyarrow.DataType:
        if kind == "array":
            return pyarrow.list_(pyarrow.field("element", pyarrow.string()))
        if kind == "datetime":
            return pyarrow.timestamp("us", "UTC" if is_utc else None)
        return pyarrow.type_for_alias({"integer": "int64", "number": "double", "date": "date32"}.get(kind, "string"))

    schema = pyarrow.schema((name, arrow_type(kind, is_utc)) for name, kind, is_utc in columns)
    return pyarrow.table([*zip(*_typed(columns, rows), strict=True)] or [[]] * len(columns), schema=schema)
