"""The manual's list of what a verdict must trust is true."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
HAND_OVER = ROOT / "numerics/engines/ball/mesh.py"
REFUTATIONS = ROOT / "numerics/certificates/verifier/refutations.py"
VERIFY = REFUTATIONS.with_name("verify.py")


def files(cell):
    for head, names, tail in re.findall(r"`([^`{]*)\{?([^`}]*)\}?([^`]*)`", cell):
        for name in names.split(","):
            path = ROOT / f"{head}{name}{tail}"
            yield from path.rglob("*.py") if path.is_dir() else [path]


def tables():
    """For each verdict, rows of files with the number of lines that is stated."""
    manual = (ROOT / "docs/certificate.md").read_text(encoding="utf-8")
    for table in manual.split("| Files | Role | Lines |")[1:]:
        rows = [row.split("|") for row in table.split("\n\n")[0].splitlines()[2:]]
        yield [(set(files(row[1])), int(row[3].replace(",", ""))) for row in rows]


MINIMAX, NOT_MINIMAX, REGION = tables()


def imported(path):
    """Our own files, which are always imported by relative names."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for name in node.names:
                module = base / name.name if base.is_dir() else base
                is_file = module.with_suffix(".py").exists()
                yield module.with_suffix(".py") if is_file else base / "__init__.py"


def imports_from_outside(rows):
    inside = set().union(*(paths for paths, _ in rows))
    return {(path, other) for path in inside for other in imported(path) if other not in inside}


def test_trusted_files_import_no_search_but_the_mesh():
    assert {other for _, other in imports_from_outside(MINIMAX + NOT_MINIMAX)} == {HAND_OVER}


def test_a_region_adds_no_search():
    outside = imports_from_outside(MINIMAX + NOT_MINIMAX + REGION)
    assert {other for _, other in outside} == {HAND_OVER}


def test_the_tables_list_the_whole_verifier():
    listed = set().union(*(paths for paths, _ in MINIMAX + NOT_MINIMAX + REGION))
    assert set(VERIFY.parent.glob("*.py")) - listed == {VERIFY.with_name("__init__.py")}


def test_a_proof_of_minimaxity_meets_the_refutations_only_in_the_table_of_routes():
    moments = HAND_OVER.with_name("moments.py")
    assert imports_from_outside(MINIMAX) == {(moments, HAND_OVER), (VERIFY, REFUTATIONS)}


@pytest.mark.parametrize(("paths", "stated"), MINIMAX + NOT_MINIMAX + REGION)
def test_the_number_of_lines_is_about_as_stated(paths, stated):
    lines = sum(len(path.read_bytes().splitlines()) for path in paths)
    assert lines == pytest.approx(stated, rel=0.15)
