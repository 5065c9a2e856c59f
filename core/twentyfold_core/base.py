"""What every stored format is made of."""

import hashlib
import json
from typing import Any, TypeAlias

from pydantic import BaseModel, ConfigDict

Row: TypeAlias = dict[str, Any]
"""Column names to portable values: JSON, with money as "19.90", dates as ISO text and bytes as hex."""


class Data(BaseModel):
    """A strict, immutable record. It is stored without its defaults, so a new field changes no stored byte or hash."""

    model_config = ConfigDict(extra="forbid", frozen=True, ser_json_inf_nan="constants", defer_build=True)

    def plain(self) -> dict[str, Any]:
        """The record as JSON values, without its defaults."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def stored(self) -> str:
        """The record as JSON text, without its defaults."""
        return self.model_dump_json(exclude_defaults=True)


def digest(*parts: Any) -> str:
    """A content hash of JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, separators=(",", ":")).encode()).hexdigest()[:32]
