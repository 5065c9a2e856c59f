"""The page in real Chromium."""

import random
import re

import pytest
from playwright.sync_api import expect

from support.proxy import twentyfold
from support.runs import LETTERS, MadeUpRun, refund_calls, wrong_refund
from twentyfold_core.session import Call
from twentyfold_core.store import Store
from twentyfold_core.verdict import Finding, Verdict
from twentyfold_grader.report import transcripts
from twentyfold_grader.report.outputs import Outputs
from twentyfold_grader.report.summary import summarise

PHONE = {"width": 390, "height": 800}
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


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """The page of a real run of `flaky`, with a gate that fails."""
    folder = tmp_path_factory.mktemp("played")
    tasks = ("--task", "insurance-busy-month-3", "--task", "bank-it-no-free-seat-3")
    files = ("--run", folder, "--html", folder / "report.html")
    assert twentyfold("run", "--agent", "flaky", *tasks, "--trials", 9, "--max-harmful", 0, *files).returncode == 1
    return folder / "report.html"


@pytest.fixture(scope="module")
def nine(tmp_path_factory):
    """Nine harmful trials among others, and a crash."""
    with MadeUpRun(tmp_path_factory.mktemp("nine")) as run:
        for name in "abc":
            run.task(name, "hphnl")
        run.task("crash+1")
        run.trial("crash+1", *LETTERS["n"], stop="agent_crash", output="KeyError: 'order'")
        return write(run)


def test_a_trial_opens_with_its_guilty_call_marked(visit, file):
    page = visit(file)
    expect(page.locator("h1")).to_contain_text("scripted agent, not a model")
    expect(page.locator(".plot polyline")).to_have_count(2)
    page.get_by_role("group", name="flaky").get_by_label("Trial 2: fail, wrong state, harmful").click()
    guilty = page.locator(".guilty")
    for words in ("the mistake", "issue_refund", "insert refunds", "12.00"):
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
    expect(page.locator(".cause .finding .sides code")).to_have_text(["1.05", "9.99"])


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
    # Closing goes back in the history, which takes a moment.
    page.wait_for_url(lambda url: "trial=" not in url)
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
    assert len(set(marks)) == 5


def test_an_imported_trial_opens_without_calls(visit, file):
    expect(visit(file, "#trial=imported/3").locator("#trial-body")).to_contain_text("holds no calls")


def test_doubts_of_every_kind_stand_together(visit, run):
    doubts = [
        Finding(kind="claim", note="It may be untrue."),
        Finding(kind="conduct", note="It may be early."),
        Finding(kind="user", note="The user did not understand."),
    ]
    run.task("a")
    run.trial("a", Verdict(status="fail", signature="no_action", doubts=doubts), trial=1)
    expect(visit(write(run), "#trial=a/1").locator("div.trial")).to_contain_text(
        re.compile("Doubts, which change no verdict.*may be untrue.*may be early.*did not understand", re.DOTALL)
    )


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


def fits(page, selector):
    """Whether nothing inside reaches past the right edge of the screen."""
    right = page.locator(f"{selector} *").evaluate_all(
        "all => Math.max(...all.map(e => e.getBoundingClientRect().right))"
    )
    return right <= page.viewport_size["width"]


def test_the_first_wrong_call_is_blamed_with_its_rules_and_a_right_way(visit, played):
    page = visit(played, "#trial=insurance-busy-month-3/6", viewport=PHONE)
    expect(page.locator(".cause > p")).to_have_text("Called add_vehicle with roadside=true where false was right.")
    expect(page.locator(".guilty")).to_have_attribute("data-call", "19")
    expect(page.locator(".way.blamed mark")).to_have_text(["roadside=true", "roadside=false"])
    # The premium is wrong too, and a later call wrote it last.
    expect(page.locator(".finding:visible")).to_have_count(0)
    expect(page.locator(".cause .finding").filter(has_text="term_premium")).to_have_count(1)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".guilty")).to_be_focused()

    page.evaluate("location.hash = '#trial=bank-it-no-free-seat-3/9'")
    expect(page.locator(".cause > p")).to_contain_text("Never called buy_seats(product_id=PRD-552111, count=1).")
    expect(page.locator(".guilty")).to_have_count(0)
    expect(page.locator(".way.blamed")).to_contain_text("left out")
    expect(page.locator(".passage").first).to_contain_text("If none can be reclaimed, buy one.")
    expect(page.locator(".passage").filter(has_text="KB-401")).to_contain_text("read at call 14")
    expect(page.locator(".plain")).to_have_text("495.78 = 3480.00 x 52 / 365")
    article = page.locator("[data-call='14'] pre").text_content()
    assert "text:\n  # Seat prices\n" in article and "\\n" not in article

    page.evaluate("document.querySelectorAll('details').forEach(e => e.open = true)")
    assert fits(page, "dialog")
    amounts = page.locator("dialog td code, .sides code").filter(has_text=re.compile(r"^[\d.-]+$"))
    assert set(amounts.evaluate_all("all => all.map(e => Math.round(e.getBoundingClientRect().height / 19))")) == {1}
    page.keyboard.press("Escape")
    assert fits(page, "main")


def test_a_cause_opens_its_own_trials_and_a_failed_gate_stands_out(visit, played):
    page = visit(played, viewport=PHONE)
    expect(page.locator(".gates.failed h2")).to_have_text("1 of 2 gates failed")
    expect(page.locator(".gate .cell.harmful + span")).to_contain_text("harmful failures FAILED")
    expect(page.locator(".fixes > li").first.locator(".harm").first).to_be_visible()
    link = page.get_by_label("Open the first trial of: Skipped a step")
    link.press("Enter")
    expect(page.locator("#place")).to_have_text("1 of 1 matching")
    expect(page.locator("#trial-title")).to_have_text("bank-it-no-free-seat-3, trial 9")
    page.keyboard.press("Escape")
    expect(link).to_be_focused()


def test_the_search_finds_a_session_a_tool_and_a_table(visit, played):
    page = visit(played, viewport=PHONE)
    with Store(played.parent) as store:
        session = next(session for session, _ in store.sessions() if session.task.startswith("ins"))
    for words, task in {"buy_seats": "bank-it", "premium_entries": "insurance", session.id: "insurance"}.items():
        page.fill("#search", words)
        expect(page.locator(".row > :first-child")).to_contain_text([task])
        expect(page.locator(".row")).to_have_count(1)
    expect(page.locator("button.cell:not(.dimmed)")).to_have_attribute("data-trial", f"{session.task}/{session.trial}")
    page.fill("#search", "no such thing")
    expect(page.locator("#shown")).to_have_text("Nothing matches these filters.")


def test_nine_trials_opened_and_closed_leave_one_step_back_and_filters_are_in_the_address(visit, nine):
    page = visit(nine, viewport=PHONE)
    page.select_option("#outcome", "harmful")
    page.fill("#search", "shop/")
    for cell in page.locator("button.harmful").all():
        cell.press("Enter")
        expect(page.locator(".cause")).to_be_visible()
        page.keyboard.press("Escape")
        expect(page).to_have_url(f"{nine.as_uri()}#search=shop/&outcome=harmful")
    page.go_back()
    assert page.url == "about:blank"
    page.go_forward()
    expect(page.locator("#outcome")).to_have_value("harmful")
    expect(page.locator("button.cell:not(.dimmed)")).to_have_count(9)


def test_one_key_steps_to_the_next_harmful_trial(visit, nine):
    page = visit(nine, "#outcome=harmful", viewport=PHONE)
    page.focus("#order")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    for place in range(1, 10):
        expect(page.locator("#place")).to_have_text(f"{place} of 9 harmful")
        page.keyboard.press("ArrowRight")
    page.click("#previous")
    expect(page.locator("#trial-title")).to_have_text("c, trial 3")
    page.keyboard.press("Escape")
    expect(page.locator("[data-trial='c/3']")).to_be_focused()


def test_a_bad_address_says_so_and_a_crash_stands_out(visit, nine):
    page = visit(nine, "#outcome=nonsense&trial=a/77", viewport=PHONE)
    for address, words in {"a/77": "a has trials from 1 to 5", "%E0%/x": "no trials of such a task"}.items():
        page.evaluate("trial => location.hash = `#trial=${trial}`", address)
        expect(page.locator("#trial-body")).to_contain_text(words)
    page.evaluate("location.hash = '#trial=crash+1/1'")
    expect(page.locator(".verdict")).to_have_text("fail, the agent crashed")
    expect(page.locator(".cause > p")).to_contain_text("The agent crashed, after call 1.")
    expect(page.locator(".trial > pre")).to_have_text("KeyError: 'order'")
    page.keyboard.press("Escape")
    expect(page).to_have_url(nine.as_uri())
    expect(page.locator("button.cut")).to_have_count(1)
    expect(page.locator(".notes")).to_contain_text("The agent crashed in 1 trial.")


def test_the_dialog_survives_a_double_click_and_a_dragged_selection(visit, nine):
    page = visit(nine, viewport={"width": 1600, "height": 800})
    cell = page.locator("[data-trial='a/1']")
    # So that the second click lands on the backdrop.
    page.evaluate("document.querySelector('dialog').style.width = '300px'")
    cell.dblclick(delay=100)
    box = page.locator(".cause > p").bounding_box()
    page.mouse.move(box["x"] + 60, box["y"] + 5)
    page.mouse.down()
    page.mouse.move(5, box["y"] + 5)
    page.mouse.up()
    assert page.evaluate("getSelection().toString()")
    expect(page.locator("dialog")).to_be_visible()
    page.mouse.click(5, 400)
    expect(page.locator("dialog")).to_be_hidden()
