"""The manual keeps up with the product."""

import re
from pathlib import Path

import pytest

from bot.settings import Settings

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


@pytest.mark.parametrize("page", [".env.example", "docs/settings.md"])
def test_each_setting_is_explained_and_none_is_invented(page):
    named = set(
        re.findall(r"\b(?:KEPT|TELEGRAM|FEISHU|OPENAI|HF)_\w+|\b[A-Z]+_PROXY", (ROOT / page).read_text("utf-8"))
    )
    assert named == set(map(str.upper, Settings.model_fields))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.+)", target.read_text("utf-8"))
            assert anchor in [each.lower().replace(" ", "-") for each in headings]
