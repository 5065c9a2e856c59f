"""A typed function as a tool."""

import inspect
import re
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict, create_model
from pydantic_core import to_jsonable_python

from twentyfold_core.errors import InputError
from twentyfold_core.journal import SESSION_TOOLS
from twentyfold_servers.arguments import Parser
from twentyfold_servers.backend import ToolSpec
from twentyfold_servers.json_schemas import inlined
from twentyfold_servers.kit.context import Context


class Tool:
    """A function of a domain, with the schema and the parser that its annotations give."""

    def __init__(self, function: Callable[..., Any], articles: Mapping[str, str], *, read_only: bool) -> None:
        self.function, self.articles = function, articles
        self.name = function.__name__
        self.read_only = read_only
        if self.name in SESSION_TOOLS or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", self.name):
            raise InputError(f"A tool cannot be named {self.name!r}: the name is reserved, too long or not ASCII.")
        if inspect.iscoroutinefunction(function):
            raise InputError(f"The tool {self.name} must be a plain function, not `async def`.")

    @cached_property
    def _parser(self) -> Parser[BaseModel]:
        hints = get_type_hints(self.function, include_extras=True)
        fields: dict[str, Any] = {}
        for name, parameter in list(inspect.signature(self.function).parameters.items())[1:]:
            if name not in hints:
                raise InputError(f"The argument {name} of the tool {self.name} needs a type annotation.")
            fields[name] = (hints[name], ... if parameter.default is parameter.empty else parameter.default)
        config = ConfigDict(extra="forbid", protected_namespaces=())
        return Parser(create_model(self.name, __config__=config, **fields))

    @cached_property
    def spec(self) -> ToolSpec:
        """What the agent is shown."""
        description = inspect.getdoc(self.function) or ""
        schema = {"properties": {}, **inlined(self._parser.model.model_json_schema(), terse=True)}
        return ToolSpec(self.name, description, schema, self.read_only)

    def parse(self, arguments: Any) -> dict[str, Any]:
        """The function's keyword arguments, from what an agent sent. Raises BadArguments."""
        return vars(self._parser(arguments))

    def run(self, ctx: Context, arguments: dict[str, Any]) -> Any:
        """Call the function, and give its result as JSON values."""
        result = self.function(ctx, **arguments)
        ctx.db.flush()
        return to_jsonable_python(result, bytes_mode="hex", inf_nan_mode="strings")
