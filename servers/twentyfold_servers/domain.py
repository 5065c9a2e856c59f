"""The `Domain` that authors make, and the domains that are made from others."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from twentyfold_core.errors import InputError
from twentyfold_core.rules import Housekeeping, Prerequisite, Private
from twentyfold_core.task import Task
from twentyfold_servers.backend import Backend, Fork, Seed, ToolSpec
from twentyfold_servers.composite import Composite
from twentyfold_servers.files.documents import reading
from twentyfold_servers.files.settings_files import read_toml
from twentyfold_servers.kit.backend import KitBackend
from twentyfold_servers.kit.columns import Model
from twentyfold_servers.kit.seeds import build_seed, with_tables
from twentyfold_servers.scenarios.generate import unfrozen_seed, unfrozen_tasks
from twentyfold_servers.sqlite.pool import Pool

MANIFEST = "domain.toml"


class Domain(KitBackend):
    """Tables, seed rows, tools, a policy and tasks, served as one MCP server.

    `folder` (that of the calling file by default) holds policy.md, articles/ and migrations/. `data` (the same
    folder by default) holds seed/ and tasks/.
    `topics` gives the phrases that bring up each thing that the user can be asked about.
    """

    def extended(
        self,
        name: str,
        *,
        models: type[Model],
        folder: Path | str,
        data: Path | str | None = None,
        topics: Mapping[str, Sequence[str]] | None = None,
        housekeeping: Iterable[Housekeeping] = (),
    ) -> "Domain":
        """A new domain on this one's seed, with more tables and tools. A tool with an old name replaces the old one.

        The policy.md in `folder` follows this domain's policy, and its articles join this domain's.
        This domain and its tasks stay as they are.
        """
        return Extended(self, name, models, folder=folder, data=data, topics=topics, housekeeping=housekeeping)

    @staticmethod
    def joining(
        name: str,
        parts: Sequence[Backend | Path | str],
        *,
        now: datetime,
        folder: Path | str,
        data: Path | str | None = None,
    ) -> "Domain":
        """A new domain whose sessions fork every part's database. The tool `x` of the part `hr` becomes `hr_x`.

        The policy.md in `folder` comes before the parts' policies. A part is a domain, or the path from `folder` to
        an outside server's folder or TOML file.
        """
        backends = [part if isinstance(part, Backend) else _outside_server(Path(folder, part)) for part in parts]
        return Joined(backends, name, now=now, folder=folder, data=data)

    @property
    def _unfrozen(self) -> bool:
        """Until `generate` has frozen them, the seed function and the scenarios run each time the domain loads."""
        return self._may_be_unfrozen and not (self.data / "suite.json").exists()

    def _build_seed(self) -> Seed:
        return unfrozen_seed(self) if self._unfrozen and self.seed_writer else super()._build_seed()

    def _load_tasks(self) -> dict[str, Task]:
        written = super()._load_tasks()
        return {**unfrozen_tasks(self), **written} if self._unfrozen and self.scenarios else written


class Extended(Domain):
    """The base's seed, tools and policy, with more of each and tasks of its own. Its own tables start empty."""

    def __init__(self, base: Domain, name: str, models: type[Model], **settings: Any) -> None:
        super().__init__(name, models=models, now=base.now, **settings)
        if isinstance(base, Joined):
            raise InputError(f"{base.name} joins domains, so it cannot be extended. Extend its parts, then join them.")
        self._base = base
        self._inherit(base)

    def clock_for(self, seed: int) -> datetime:
        return self.first_clock  # The base's rows are frozen at its clock.

    def _build_seed(self) -> Seed:
        own = [models for models in self.metadata if models not in self._base.metadata]
        tables = {name: table for name, table in self.tables.items() if name not in self._base.tables}
        return with_tables(self._base.seeds[self._base.name], build_seed(None, self.folder / "migrations", own, tables))


class Joined(Composite, Domain):  # type: ignore[misc]
    """A composite that takes scenarios. A tool that is declared on it works on the first part's database."""

    def __init__(self, parts: Sequence[Backend], name: str, **settings: Any) -> None:
        class NoTables(Model):
            pass

        if len(parts) < 2:
            raise InputError(f"{name} must join two or more different domains.")
        Domain.__init__(self, name, models=NoTables, **settings)
        Composite.__init__(self, name, parts, self.policy, self.topics, self.data)
        # Scenarios run tools on copies of their own, so they reach only the parts that are written with the kit.
        self._kit_parts = {part.name: part for part in parts if isinstance(part, KitBackend)}
        for part in self._kit_parts.values():
            self.functions |= {self.name_of(part, tool.name): tool for tool in part.functions.values()}
            self.unlisted |= {self.name_of(part, tool.name): tool for tool in part.unlisted.values()}

    def _claim(self, name: str) -> None:
        if next(iter(self.parts)) not in self._kit_parts:
            raise InputError(f"{self.name} can have tools of its own only if its first part is written with the kit.")
        super()._claim(name)

    def conduct(self, *declared: Prerequisite | Private) -> None:
        raise InputError(f"{self.name} joins domains, and takes its conduct from them. Declare it on a part.")

    def clock_for(self, seed: int) -> datetime:
        return self.first_clock  # The parts' rows are frozen.

    def route(self, tool: str) -> tuple[str, str]:
        # No tool's name has a space, so this one hides none of the part's.
        return self._routes.get(tool, (self.rules.home, f"joined {tool}"))

    def home_of(self, tool: str) -> str:
        return self.route(tool)[0]

    @property
    def pools(self) -> Mapping[str, Pool]:
        return {name: part.pool for name, part in self._kit_parts.items()}

    @cached_property
    def tools(self) -> Mapping[str, ToolSpec]:
        return {**super().tools, **{name: replace(tool.spec, name=name) for name, tool in self.functions.items()}}

    def _fork_part(self, name: str, task: Task) -> Fork:
        if name not in self._kit_parts:
            return super()._fork_part(name, task)
        own = {f"joined {key}": tool for key, tool in (self.functions | self.unlisted).items() if key == tool.name}
        return self._kit_parts[name].fork_with(task, own)


def _outside_server(path: Path) -> Backend:
    from twentyfold_servers.outside.domain import Outside  # Slow to import, and most domains need none of it.
    from twentyfold_servers.outside.settings import read_settings

    manifest = path / MANIFEST if path.is_dir() else path
    with reading(manifest):
        return Outside(read_settings(manifest, read_toml(manifest)))
