"""Dates relative to a task's `now`."""

import re
from datetime import datetime

import pytest

from support.authoring import DOCS
from twentyfold_servers.files.documents import FileValueError, parse_yaml
from twentyfold_servers.tasks.dates import with_dates

MANUAL = re.findall(r'(?m)^\| `"(\{\{\$.*)"` \| `(.*)` \|$', (DOCS / "tasks.md").read_text("utf-8"))


def read(text, now="2026-10-05 09:00"):
    return with_dates(parse_yaml(f'now: "{now}"\nsummary: "{text}"'), datetime(2024, 1, 30))["summary"]


def test_the_manuals_forms():
    assert len(MANUAL) > 5
    assert [read(written.replace("\\|", "|")) for written, _ in MANUAL] == [meant for _, meant in MANUAL]


def test_a_task_can_be_relative_to_its_domain_and_a_month_ends_where_it_can():
    assert read("From {{$today}} to {{ $today+1 month }}", "{{$now + 1 day}}") == "From 2024-01-31 to 2024-02-29"


def test_somebodys_template_stays_text():
    assert read("Dear {{name}}, {{today}} {{ now | date }}") == "Dear {{name}}, {{today}} {{ now | date }}"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("{{today - 3 days}}", r"write \$today"),
        ("{{$today - 3 dys}}", "whole seconds"),
        ("{{$today | long}}", "`words`"),
        ("{{$now + 999999999 weeks}}", "outside the years"),
    ],
)
def test_a_mistake_is_refused_at_its_line(text, said):
    with pytest.raises(FileValueError, match=said) as refused:
        read(text)
    assert refused.value.line == 2
