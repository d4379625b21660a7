"""What a caller wants, as the native part takes it."""

import json
import os
from collections.abc import Mapping
from typing import Any


def native_request(options: dict[str, Any]) -> dict[str, object]:
    """Takes the request out of `options`."""
    want, schema, like, fields = (options.pop(key, None) for key in ("want", "schema", "like", "fields"))
    if hasattr(want, "model_json_schema") and schema is None:
        want, schema = None, want
    native: dict[str, object] = {}
    if want is not None:
        native["want"] = want.split(",") if isinstance(want, str) else list(want) or [""]
    if isinstance(schema, str | os.PathLike):
        native["schema_file"] = schema
    elif schema is not None:
        native["schema"] = json.dumps(schema.model_json_schema() if hasattr(schema, "model_json_schema") else schema)
    if isinstance(like, str | os.PathLike):
        native["like_file"] = like
    elif like is not None:
        rows = [like] if isinstance(like, Mapping) or hasattr(like, "model_dump") else like
        dicts = [row.model_dump(by_alias=True) if hasattr(row, "model_dump") else dict(row) for row in rows]
        native["like"] = json.dumps(dicts, default=str)
    if fields is not None:
        native["fields"] = list(fields.items())
    return native


def instances(model: Any, rows: list[dict[str, Any]]) -> list[Any]:
    """A null gives way to the field's default, where it has one."""
    required = {info.alias or name for name, info in getattr(model, "model_fields", {}).items() if info.is_required()}
    is_pydantic = hasattr(model, "model_validate")

    def make(row: dict[str, Any]) -> Any:
        cells = {name: cell for name, cell in row.items() if not name.startswith("_")}
        try:
            if not is_pydantic:
                return model(**cells)
            return model.model_validate(
                {name: cell for name, cell in cells.items() if cell is not None or name in required}
            )
        except (TypeError, ValueError) as error:
            raise ValueError(f"{row['_page']}: {error}") from error

    return [make(row) for row in rows]
