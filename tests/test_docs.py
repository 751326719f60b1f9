import re
import runpy
from pathlib import Path

import pytest

from enfilade.scene import checks

ROOT = Path(__file__).parents[1]
PAGES = {
    page: page.read_text("utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
SNIPPETS = [
    pytest.param(code, id=f"{page.stem}-{number}")
    for page, text in PAGES.items()
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", text, re.S))
]


@pytest.mark.parametrize("code", SNIPPETS)
def test_a_snippet_runs_and_makes_a_file(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    checked = checks.picture_size

    def small(*size):  # to be quick
        width, height = checked(*size)
        return min(width, 64), min(height, 36)

    monkeypatch.setattr(checks, "picture_size", small)
    exec(code, {"__name__": "__main__"})
    assert any(tmp_path.iterdir())


def test_links_lead_somewhere():
    links = [
        (page, link)
        for page, text in PAGES.items()
        for link in re.findall(r"\]\(([\w./-]+)[)#]", text)
    ]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_the_reference_is_up_to_date():
    maker = runpy.run_path(ROOT / "docs/make_reference.py")
    assert maker["reference"]() == PAGES[ROOT / "docs/api.md"], "run docs/make_reference.py"
