"""Checking a domain's declarations of conduct against its tools, for the kit and outside servers alike."""

from collections.abc import Callable, Collection, Sequence

from twentyfold_core.errors import InputError, unknown
from twentyfold_core.rules import Prerequisite, Private
from twentyfold_servers.backend import ToolSpec


def checked(
    declared: Sequence[Prerequisite | Private],
    tools: Collection[str],
    spec_of: Callable[[str], ToolSpec],
    verified_by: Sequence[str] = (),
) -> tuple[list[Prerequisite], list[Private]]:
    """The two kinds apart, complete. Raises InputError, since a misspelt name would turn a rule off in silence."""
    needs = [_complete(one, tools, verified_by) for one in declared if isinstance(one, Prerequisite)]
    for need in needs:
        for tool in need.by if need.record else ():
            if need.record not in (arguments := spec_of(tool).schema.get("properties", {})):
                raise InputError(
                    f"In the `record` of rule {need.rule}: {unknown('argument', str(need.record), arguments)}"
                )
    private = [one for one in declared if isinstance(one, Private)]
    for one in private:
        _require_tools(list(one.fields), tools, "private fields")
        if bool(one.owner) != bool(one.rule):
            raise InputError("Private fields need both `owner` and `rule`, or neither.")
        if not one.owner and all(need.step != "verification" for need in needs):
            raise InputError("Private fields with no `owner` need a verification among the prerequisites.")
    return needs, private


def _complete(need: Prerequisite, tools: Collection[str], verified_by: Sequence[str]) -> Prerequisite:
    place = f"the {need.step} of rule {need.rule}"
    if need.step == "verification" and not need.by:
        need = need.model_copy(update={"by": list(verified_by)})
    _require_tools([*need.by, *need.before, *need.exempt], tools, place)
    if need.step != "go_ahead" and not need.by:
        raise InputError(f"In {place}: `by` must name the tool that takes this step.")
    if need.step == "approval" and not need.before:
        raise InputError(f"In {place}: `before` must name the tools that wait for it.")
    return need


def _require_tools(names: Sequence[str], tools: Collection[str], place: str) -> None:
    for name in names:
        if name not in tools:
            raise InputError(f"In {place}: {unknown('tool', name, tools)}")


def joined_prerequisite(need: Prerequisite, part: str, rename: Callable[[str], str]) -> Prerequisite:
    """A part's prerequisite, under the names that its tools have in a joined domain."""
    tools = {name: [*map(rename, getattr(need, name))] for name in ("by", "before", "exempt")}
    return need.model_copy(update={**tools, "database": part, "rule": f"{need.rule} of {part}"})


def joined_private(private: Private, part: str, rename: Callable[[str], str]) -> Private:
    """A part's private fields, under the names that its tools have in a joined domain."""
    fields = {rename(tool): names for tool, names in private.fields.items()}
    rule = private.rule and f"{private.rule} of {part}"
    return private.model_copy(update={"fields": fields, "database": part, "rule": rule})
