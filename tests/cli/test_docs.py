"""The manual says what the program does."""

import re
import shlex
import shutil

from tests.support.workspace import ROOT


def without_timings(text):
    return re.sub(r"\d+\.\d\ds$", "", text, flags=re.MULTILINE).strip()


def test_the_readme_shows_real_output(workspace):
    shutil.copytree(ROOT / "examples", workspace / "examples")
    session = re.search(r"```console\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    steps = re.findall(r"^\$ \./dev run (.*)\n([^$]*)", session, re.MULTILINE)
    assert len(steps) == session.count("$ ") > 0
    for command, shown in steps:
        assert without_timings(workspace.call(*shlex.split(command)).stdout) == without_timings(shown)


def test_the_options_page_is_current(workspace):
    """To renew it: build/landfall options > docs/options.md"""
    assert (ROOT / "docs/options.md").read_text() == workspace.call("options").stdout


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / link).exists(), f"{page.name}: {link}"
