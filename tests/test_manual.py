"""Every example in the README and the manual runs, and prints what the page shows."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

import shrinkproof

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(console|pycon|\w+ title=\S+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=lambda p: p.name
)
def test_examples(page, cli, capsys, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"sp": shrinkproof}
    for kind, text in BLOCK.findall(page.read_text()):
        if kind == "pycon":
            test = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            failures = doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            assert not failures, capsys.readouterr().out
            names = test.globs
        elif kind == "console":
            for example in re.split(r"^\$ ", text.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
                check_command(cli, *example.split("\n", 1))
        else:
            Path(kind.partition("title=")[2]).write_text(text)


def check_command(cli, line, shown):
    program, *arguments = shlex.split(line, comments=True)
    assert program == "shrinkproof", line
    outcome = cli(*arguments)
    assert outcome.status != 2 or shown.startswith("error:"), f"{line}\n{outcome.err}"
    printed = (outcome.out, outcome.out + outcome.err, outcome.err + outcome.out)
    matches = (doctest.OutputChecker().check_output(shown, text, FLAGS) for text in printed)
    assert not shown.strip() or any(matches), f"{line}\n{outcome.out}{outcome.err}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(
        r"```.*?```|`[^`\n]*`|^    .*?$", "", page.read_text(), flags=re.DOTALL | re.MULTILINE
    )
    targets = re.findall(r"(?<!\\)\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
