"""Every relative link in the README and the manual leads to a file, and to a heading if it names one."""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token

ROOT = Path(__file__).parent.parent


@cache
def parsed(page: Path) -> list[Token]:
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def anchors(page: Path) -> set[str]:
    """The names that GitHub gives to the page's headings. A repeated one gets -1, -2 and so on."""
    tokens = parsed(page)
    titles = [tokens[index + 1].children or [] for index, token in enumerate(tokens) if token.type == "heading_open"]
    texts = ["".join(part.content for part in title) for title in titles]
    names = Counter(re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in texts)
    return {f"{name}-{number}" if number else name for name, count in names.items() for number in range(count)}


def broken_links(page: Path) -> list[str]:
    parts = [part for token in parsed(page) for part in token.children or []]
    links = [str(part.attrs[name]) for part in parts for name in ("href", "src") if name in part.attrs]
    return [link for link in links if not resolves(page, link)]


def resolves(page: Path, link: str) -> bool:
    address = urlsplit(link)
    if address.scheme or address.netloc:
        return True
    target = page.parent / unquote(address.path) if address.path else page
    if not target.exists():
        return False
    return not address.fragment or target.suffix != ".md" or unquote(address.fragment) in anchors(target)


def test_every_link_resolves():
    pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*/README.md")]
    assert [f"{page.relative_to(ROOT)}: {link}" for page in pages for link in broken_links(page)] == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A task's `id`\n[a](#a-tasks-id) [b](page.md#gone) ![c](gone.png) `[d](code.md)`\n")
    assert broken_links(page) == ["page.md#gone", "gone.png"]
