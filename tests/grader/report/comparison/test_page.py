"""The comparison's page in real Chromium."""

import pytest
from playwright.sync_api import expect

from support.runs import MadeUpRun
from twentyfold_grader.report.comparison.answers import compare_paths
from twentyfold_grader.report.outputs import ComparisonOutputs, Outputs
from twentyfold_grader.report.results import results_of

HOSTILE = "</script><img src=x onerror=\"document.title='owned'\">{{ 7 * 7 }}" + "W" * 200


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """The page of two run folders, and of a baseline file and a folder."""
    folder = tmp_path_factory.mktemp("pages")
    for name, broken, mended in [("a", "p" * 8, "nnpppppp"), ("b", "hhhhhhlh", "p" * 8)]:
        with MadeUpRun(folder / name) as run:
            run.task("broken", broken)
            run.task("mended", mended, summary=HOSTILE)
            run.plan(8, agent=HOSTILE)
    results_of(folder / "a", outputs=Outputs(save_baseline=folder / "a.json"))
    return [
        ComparisonOutputs(html=folder / f"{a}.html").write(compare_paths([folder / a, folder / "b"], gated=True))[0]
        for a in ("a", "a.json")
    ]


def test_trials_open_side_by_side_by_keyboard_alone(visit, pages):
    page = visit(pages[0])
    a, b = (page.get_by_role("group", name=f"The trial of run {name}") for name in "AB")
    expect(page.locator("h1")).to_have_text("B is worse")
    steps = page.evaluate("history.length")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(a.locator(".verdict")).to_have_text("pass")
    expect(b).to_contain_text("12.00")
    assert a.bounding_box()["y"] == b.bounding_box()["y"] and a.bounding_box()["x"] < b.bounding_box()["x"]

    page.keyboard.press("Enter")
    expect(page.locator("#both-title")).to_have_text("mended")
    expect(a.locator(".verdict")).to_contain_text("fail")
    expect(a).to_contain_text(HOSTILE)
    for key in ("Tab", "Tab", "End"):
        page.keyboard.press(key)
    expect(a.locator(".verdict")).to_have_text("pass")
    assert page.url.endswith("#task=mended&a=3")

    page.keyboard.press("Escape")
    expect(page.locator("#worse a")).to_be_focused()
    expect(page).to_have_url(pages[0].as_uri())
    assert page.evaluate("history.length") == steps and page.title() != "owned"


def test_on_a_phone_a_new_kind_opens_its_example_and_both_trials_are_in_sight(visit, pages):
    page = visit(pages[0], "#task=absent", viewport={"width": 390, "height": 800})
    expect(page.get_by_role("alert")).to_have_text("This page holds no trials of absent.")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.locator("#kinds li", has_text="too low").get_by_role("link").click()
    expect(page.get_by_label("Trial of run B", exact=True)).to_have_value("7")
    for shown in page.locator(".shown").all():
        expect(shown).to_be_in_viewport(ratio=0.99)
        assert shown.evaluate("(element) => element.scrollWidth <= element.clientWidth")


def test_a_baseline_file_has_no_trial_to_open(visit, pages):
    page = visit(pages[1], "#task=broken&b=2")
    expect(page.locator(".shown").first).to_contain_text("holds no calls")
    expect(page.locator(".shown").last).to_contain_text("issue_refund")
