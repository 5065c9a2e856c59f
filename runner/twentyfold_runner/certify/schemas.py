"""Arguments made from a tool's JSON Schema: likely ones, and awkward ones."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from random import Random
from typing import Any, TypeAlias

from twentyfold_core.session import Call
from twentyfold_core.values import Path
from twentyfold_runner.certify.leaves import leaves, name_of

Schema: TypeAlias = Mapping[str, Any]

_TEXTS = ("", " ", "0", "-1", "1e400", "NaN", "%", "' OR 1=1 --", '"(*', "Zoë 李 🙂", "a\nb", "²", "x" * 3000, "null")
_NUMBERS = (0, -1, 1, 2, 7, 31, 366, 10**6, 2**31, 2**53, -(2**53))
_FRACTIONS = (0.01, -0.01, 0.005, 0.5, 999_999_999.99, 1e-30)
_DAYS = ("1900-01-01", "2200-12-31", "2024-02-29", "0001-01-01", "9999-12-31")
_STRAYS: tuple[Any, ...] = (None, True, 1.5, "text", [], [None], {}, {"a": 1})


def branches(schema: Any) -> Iterator[Schema]:
    """The forms that a value may take, null aside."""
    if not isinstance(schema, Mapping):
        return
    if options := schema.get("anyOf") or schema.get("oneOf"):
        for option in options:
            yield from branches(option)
    elif isinstance(schema.get("type"), list):
        yield from ({**schema, "type": kind} for kind in schema["type"] if kind != "null")
    elif schema.get("type") != "null":
        yield schema


def forms_at(schema: Schema, path: Path) -> list[Schema]:
    """The schemas that the argument at this path may have."""
    forms = list(branches(schema))
    for step in path:
        inner = (f.get("items") if isinstance(step, int) else f.get("properties", {}).get(step) for f in forms)
        forms = [form for one in inner for form in branches(one)]
    return forms


def choices_at(schema: Schema, path: Path) -> list[Any]:
    """The values listed for the argument at this path, if any are."""
    forms = forms_at(schema, path)
    return [choice for form in forms for choice in form.get("enum", [form["const"]] if "const" in form else [])]


class ArgumentFactory:
    """Draws on the values of some calls, by name, so that a tool gets past its lookups."""

    def __init__(self, calls: Iterable[Call], now: datetime, rng: Random) -> None:
        self._now, self._rng = now, rng
        self._known: dict[str, list[Any]] = {}
        self._seen: dict[str, list[Any]] = {}
        for call in calls:
            for path, value in leaves(call.arguments):
                self._known.setdefault(name_of(path), []).append(value)
            for path, value in leaves(None if call.error else call.result):
                # The `id` inside `vehicles`, or in the result of `list_vehicles`, is likely a `vehicle_id`.
                owner = name_of(path[:-1]) or call.tool.partition("_")[2]
                name = f"{owner.removesuffix('s')}_id" if name_of(path) == "id" else name_of(path)
                self._seen.setdefault(name, []).append(value)

    def _met(self, name: str, kinds: tuple[type, ...]) -> Sequence[Any]:
        for values in (self._known, self._seen):
            for spelling in (name, name.removesuffix("s")):
                if found := [value for value in values.get(spelling, ()) if type(value) in kinds]:
                    return found
        return ()

    def likely(self, schema: Any, name: str = "") -> Any:
        rng = self._rng
        form = next(branches(schema), {})
        if "enum" in form or "const" in form:
            return rng.choice(form.get("enum") or [form.get("const")])
        match form.get("type"), form.get("format"):
            case "object", _:
                return {key: self.likely(form.get("properties", {}).get(key), key) for key in form.get("required", ())}
            case "array", _:
                return [self.likely(form.get("items"), name) for _ in range(max(1, form.get("minItems", 1)))]
            case "boolean", _:
                return rng.random() < 0.5
            case "integer" | "number", _:
                return rng.choice(self._met(name, (int,)) or [max(1, form.get("minimum", 1))])
            case _, "date":
                return (self._now + timedelta(rng.randrange(3))).date().isoformat()
            case _, "date-time":
                return (self._now + timedelta(rng.randrange(1, 3))).isoformat()
            case _, "time":
                return "10:00"
        return rng.choice(self._met(name, (str,)) or ["As discussed"])

    def awkward(self, schema: Any, name: str = "") -> Any:
        """A value at the edge of what the schema allows, or now and then beyond it."""
        rng = self._rng
        form = rng.choice(list(branches(schema)) or [{}])
        if rng.random() < 0.1:
            return rng.choice(_STRAYS)
        if "enum" in form or "const" in form:
            return self.likely(form, name)
        day = rng.choice([*_DAYS, *((self._now + timedelta(n)).date().isoformat() for n in (-400, -1, 0, 1, 400))])
        limits = [form[limit] for limit in ("minimum", "maximum") if limit in form]
        match form.get("type"), form.get("format"):
            case "object", _:
                return self.disturbed(form, self.likely(form, name))
            case "array", _:
                item = self.likely(form.get("items"), name)
                return rng.choice([[], [item, item], [item] * 40, [item, self.awkward(form.get("items"), name)]])
            case "boolean", _:
                return rng.random() < 0.5
            case "integer", _:
                return rng.choice([*_NUMBERS, *limits])
            case "number", _:
                return rng.choice([*_NUMBERS, *_FRACTIONS, *limits])
            case _, "date":
                return day
            case _, "date-time":
                return day + rng.choice(["T00:00:00", "T23:59:59", "T12:00:00Z", "T02:30:00+14:00"])
            case _, "time":
                return rng.choice(["00:00", "23:59:59", "12:00Z"])
        # Another record's id, of the right kind or the wrong one, gets further into a tool than junk does.
        ids = [value for key, values in self._seen.items() if key.endswith("_id") for value in values]
        return rng.choice(rng.choice([_TEXTS, self._seen.get(name) or _TEXTS, ids or _TEXTS]))

    def disturbed(self, schema: Schema, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments with one or two of them made awkward or left out."""
        properties, changed = schema.get("properties", {}), dict(arguments)
        for name in self._rng.sample(list(properties), min(len(properties), self._rng.choice((1, 1, 2)))):
            changed[name] = self.awkward(properties[name], name)
            if name not in schema.get("required", ()) and self._rng.random() < 0.25:
                del changed[name]
        return changed
