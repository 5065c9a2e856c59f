"""From the effects of a session that did the job to what a task expects."""

from collections.abc import Collection, Iterable, Mapping

from twentyfold_core.base import Row
from twentyfold_core.effects import Effect, is_housekeeping
from twentyfold_core.rules import GradingRules
from twentyfold_core.task import Expected
from twentyfold_core.values import same


def expect_effects(
    effects: Iterable[Effect],
    rules: GradingRules,
    subjects: Collection[str],
    graded: Mapping[Effect, Row] | None = None,
) -> list[Expected]:
    """`graded` gives values or matchers that replace an effect's own. It also makes housekeeping required."""
    graded = graded or {}
    expected = []
    for effect in effects:
        if effect not in graded and is_housekeeping(effect, rules, subjects):
            continue
        table = rules.table(effect.database, effect.table)
        before = effect.before or {}
        values = {
            name: value
            for name, value in (effect.after or {}).items()
            if name not in table.key
            and table.columns[name].compare != "ignore"
            and not (before and same(before[name], value, table.columns[name]))
        } | graded.get(effect, {})
        if effect.change == "update" and not values:
            continue
        key = effect.key
        if key is None and before:
            key = {name: value for name, value in before.items() if table.columns[name].compare != "ignore"}
        expected.append(
            Expected(
                change=effect.change,
                table=effect.table,
                database=None if effect.database == rules.home else effect.database,
                key=key,
                values=values,
                before={name: before[name] for name in values} if before else {},
            )
        )
    return expected
