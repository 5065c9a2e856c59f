import sys
from datetime import date, datetime, time
from decimal import Decimal
from enum import StrEnum

import pytest
from sqlalchemy import Column, ForeignKey, Integer, String, Table
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import Context, Domain, Model, Money
from twentyfold_servers.discovery import load
from twentyfold_servers.scaffold import write_domain


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture
def forget(tmp_path, monkeypatch):
    """Unloads the test's own modules, as a new process would."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def unload():
        for name, module in list(sys.modules.items()):
            if str(vars(module).get("__file__") if hasattr(module, "__dict__") else "").startswith(str(tmp_path)):
                del sys.modules[name]

    yield unload
    unload()


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template")
    write_domain(folder, "sample")
    return load(str(folder))[0]


class Base(Model):
    pass


class Size(StrEnum):
    SMALL = "small"
    EXTRA_LARGE = "extra_large"


class Parcel(Base):
    __tablename__ = "parcels"
    id: Mapped[str] = mapped_column(primary_key=True)
    label: Mapped[str] = mapped_column(default="plain")
    country: Mapped[str | None]
    price: Mapped[Decimal | None]
    pieces: Mapped[int | None]
    weight: Mapped[float | None]
    fragile: Mapped[bool] = mapped_column(default=False)
    sent: Mapped[date | None]
    slot: Mapped[time | None]
    scanned: Mapped[datetime | None]
    size: Mapped[Size] = mapped_column(default=Size.SMALL)
    tags: Mapped[list[str]] = mapped_column(default=list)


class Stop(Base):
    __tablename__ = "stops"
    parcel_id: Mapped[str] = mapped_column(ForeignKey("parcels.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    town: Mapped[str]


Table("remarks", Base.metadata, Column("who", String), Column("stars", Integer))


@pytest.fixture
def post(tmp_path):
    """A domain with a column of every type, which reads its files from the test's folder."""
    topics = {"address": ["where"]}
    domain = Domain("post", models=Base, folder=tmp_path, now=datetime(2026, 3, 10), policy="Post it.", topics=topics)

    @domain.tool
    def amend(
        ctx: Context,
        id: str,
        country: str | None = None,
        price: Money | None = None,
        pieces: int | None = None,
        fragile: bool | None = None,
        sent: date | None = None,
        slot: time | None = None,
        weight: float | None = None,
        tags: list[str] | None = None,
    ) -> None:
        """Change a parcel."""
        given = {name: value for name, value in locals().items() if name not in ("ctx", "id") and value is not None}
        parcel = ctx.require(Parcel, id)
        for name, value in given.items():
            setattr(parcel, name, value)

    return domain
