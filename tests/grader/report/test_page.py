"""The page in real Chromium."""

import random

import pytest
from playwright.sync_api import expect

from support.runs import LETTERS, MadeUpRun, refund_calls, wrong_refund
from twentyfold_core.session import Call
from twentyfold_core.verdict import Verdict
from twentyfold_grader.report import transcripts
from twentyfold_grader.report.outputs import Outputs
from twentyfold_grader.report.summary import summarise

HOSTILE = "</script><img src=x onerror=\"document.title='owned'\"><!--<script>{{ 7 * 7 }}" + "W" * 300


def write(run):
    (file,) = Outputs(html=run.folder / "report.html").write(run.store, summarise(run.store))
    return file


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    with MadeUpRun(tmp_path_factory.mktemp("page")) as run:
        run.task("flaky", "phnp", scenario="late", tags=["twist"])
        run.task("broken", "pe.p", domain="bank")
        run.task("imported", "PPFP", imported=True)
        run.task("hostile", "p", summary=HOSTILE, scenario=HOSTILE, tags=[HOSTILE], domain=HOSTILE)
        calls = [*refund_calls(HOSTILE, HOSTILE), Call(number=4, tool=HOSTILE, result=HOSTILE, error="unknown_tool")]
        run.trial("hostile", wrong_refund(HOSTILE), calls, trial=2, output=HOSTILE, stop=HOSTILE)
        run.trial("hostile", Verdict(status="error", error=HOSTILE), trial=3)
        for number in range(30):
            run.task(f"steady-{number}", "pppp")
        run.plan(4, agent=HOSTILE, scripted=True)
        return write(run)


def test_a_trial_opens_with_its_guilty_call_marked(visit, file):
    page = visit(file)
    expect(page.locator("h1")).to_contain_text("scripted agent, not a model")
    expect(page.locator(".plot polyline")).to_have_count(2)
    page.get_by_role("group", name="flaky").get_by_label("Trial 2: fail, wrong state, harmful").click()
    guilty = page.locator(".guilty")
    for words in ("at fault: wrong refunds.amount", "issue_refund", "insert refunds", "12.00"):
        expect(guilty).to_contain_text(words)
    expect(page.locator(".said")).to_have_text(["userI want a refund.", "agentRefunded."])
    page.get_by_role("link", name="trial 1", exact=True).click()
    expect(page.locator("#trial-title")).to_have_text("flaky, trial 1")
    expect(guilty).to_have_count(0)
    page.go_back()
    expect(guilty).to_have_count(1)
    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()


def test_a_played_session_shows_its_conversation_and_its_wrong_write(visit, run, play, report, tmp_path):
    play("9.99")
    report("--html", tmp_path / "page.html")
    page = visit(tmp_path / "page.html", "#trial=library-late-return-1/1")
    expect(page.locator(".said p").filter(has_text="hi, i'm bringing a book back")).to_have_count(1)
    expect(page.locator(".said.user").nth(1)).to_contain_text("card 35712")
    expect(page.locator(".guilty .name")).to_have_text("charge_fine")
    expect(page.locator(".finding .sides code")).to_have_text(["1.05", "9.99"])


def test_the_grid_filters(visit, file):
    page = visit(file)
    names = page.locator(".row > :first-child")
    expect(names).to_have_count(25)
    page.click("#more")
    expect(names).to_have_count(34)
    for outcome, tasks in {"no_action": ["flaky"], "error": ["hostile", "broken"], "never": []}.items():
        page.select_option("#outcome", outcome)
        expect(names).to_have_text(tasks)
    page.select_option("#outcome", "all")
    page.select_option("#domain", "bank")
    expect(names).to_have_text(["broken"])
    page.select_option("#domain", "")
    page.fill("#search", "TWIST")
    expect(names).to_have_text(["flaky"])


def test_the_grid_works_by_keyboard(visit, file):
    page = visit(file)
    page.focus("#order")
    for key in ("Tab", "ArrowDown", "End", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#trial-title")).to_have_text("flaky, trial 3")
    page.keyboard.press("Escape")
    expect(page.get_by_role("group", name="flaky").get_by_label("Trial 3")).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.locator("#more")).to_be_focused()


@pytest.mark.parametrize("trial", [2, 3])
def test_hostile_text_stays_text_and_fits_a_phone(visit, file, trial):
    page = visit(file, f"#trial=hostile/{trial}", viewport={"width": 360, "height": 720})
    expect(page.locator("#trial-body")).to_contain_text(HOSTILE)
    expect(page.locator("h1")).to_contain_text(HOSTILE)
    assert page.locator("img").count() == 0
    assert page.title() != "owned"
    for selector in ("html", "#trial-body"):
        assert page.locator(selector).evaluate("e => e.scrollWidth <= e.clientWidth")


def luminance(colour):
    parts = [int(part) / 255 for part in colour[colour.index("(") + 1 : -1].split(",")[:3]]
    linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_contrast_and_states_have_shapes(visit, file, scheme):
    page = visit(file, color_scheme=scheme)
    pairs = page.locator("main").evaluate("""main => [...main.querySelectorAll("*")].filter(e => e.innerText).map(e => {
        let under = e;
        while (getComputedStyle(under).backgroundColor === "rgba(0, 0, 0, 0)") under = under.parentElement;
        return [getComputedStyle(e).color, getComputedStyle(under).backgroundColor];
    })""")
    for pair in set(map(tuple, pairs)):
        darker, lighter = sorted(map(luminance, pair))
        assert lighter / darker >= 4.5, pair
    assert (luminance(pairs[0][1]) < 0.2) == (scheme == "dark")
    marks = page.locator(".legend .cell:not(.absent)").evaluate_all(
        "all => all.map(e => getComputedStyle(e, '::after').content)"
    )
    assert len(set(marks)) == 4


def test_an_imported_trial_opens_without_calls(visit, file):
    expect(visit(file, "#trial=imported/3").locator("#trial-body")).to_contain_text("holds no calls")


def test_an_empty_run_has_a_page(visit, run):
    expect(visit(write(run)).locator(".lead")).to_have_text("No scores yet.")


def test_long_texts_are_cut_only_as_far_as_the_budget_needs(visit, run, monkeypatch):
    monkeypatch.setattr(transcripts, "BUDGET", 20_000)
    noise = random.Random(1).randbytes(20_000).hex()
    for name, told in {"long": noise, "short": noise[:5000]}.items():
        run.task(name)
        run.trial(name, LETTERS["p"][0], refund_calls(told=told))
    page = visit(write(run), "#trial=long/1")
    expect(page.locator("#trial-body")).to_contain_text("[36,000 more characters]")
    expect(page.locator(".notes")).to_contain_text("Long texts are cut in 1 task")
