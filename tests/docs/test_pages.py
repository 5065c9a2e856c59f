"""What can be checked of the docs without running them."""

import re
import runpy
import shlex

from support.authoring import DOCS, blocks
from twentyfold.cli import app

ROOT = DOCS.parent
GUIDES = sorted(DOCS.glob("guides/*.md"))


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text("utf-8"))


def links(page):
    """The file and the heading of each link within the project."""
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, heading = target.partition("#")
        yield (page.parent / path).resolve() if path else page, heading


def headings(page):
    return [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in re.findall(r"(?m)^#+ (.*)", prose(page))]


def test_the_generated_pages_are_current():
    for name, text in runpy.run_path(str(ROOT / "scripts/reference_pages.py"))["pages"]().items():
        assert (DOCS / name).read_text("utf-8") == text, "Run python scripts/reference_pages.py"


def test_every_link_leads_somewhere():
    pages = [ROOT / "README.md", *DOCS.rglob("*.md"), *ROOT.glob("examples/*/README.md")]
    broken = [
        f"{page.name}: {path.name}#{heading}"
        for page in pages
        for path, heading in links(page)
        if not path.exists() or (heading and heading not in headings(path))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    assert {page.resolve() for page in DOCS.rglob("*.md")} - {path for path, _ in links(ROOT / "README.md")} == set()


def test_the_commands_that_the_guides_do_not_run_are_well_formed():
    untested = "".join(text for page in GUIDES for _, words, text in blocks(page) if words == "untested")
    commands = [shlex.split(line, comments=True) for line in re.findall(r"(?m)^twentyfold (.*)", untested)]
    assert commands
    for words in commands:
        function, _, _ = app.parse_args(words, exit_on_error=False)
        assert function.__name__ == words[0]
