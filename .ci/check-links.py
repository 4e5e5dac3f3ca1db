"""Fails if a page in one of the given folders links to a file or a heading that is not there."""

import re
import sys
from pathlib import Path


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def is_broken(page, link):
    file, _, anchor = link.partition("#")
    target = page.parent / file if file else page
    return not target.exists() or (anchor and anchor not in anchors(target))


pages = [page for folder in sys.argv[1:] for page in Path(folder).rglob("*.md")]
links = [(page, link) for page in pages for link in re.findall(r"\]\((?!https:)([^)\s]+)\)", page.read_text())]
broken = [f"{page}: {link}" for page, link in links if is_broken(page, link)]
sys.exit("no links were found" if not links else "\n".join(broken) or 0)
