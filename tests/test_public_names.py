"""The stub's list of names agrees with the package and the manual."""

import pickle
import subprocess
import sys

import pytest

import shrinkproof as sp
from shrinkproof.theory.priors.families import FAMILIES


def test_every_name_in_the_stub_loads():
    assert "derive" in dir(sp)
    assert [name for name in dir(sp) if getattr(sp, name).__name__ != name] == []


def test_every_family_is_in_the_stub():
    assert FAMILIES.keys() - set(dir(sp)) == set()


def test_the_manual_lists_every_class(pytestconfig):
    page = (pytestconfig.rootpath / "docs" / "commands.md").read_text()
    classes = {name for name in dir(sp) if name[0].isupper() and not name.endswith("Error")}
    assert "Derivation" in classes
    assert {name for name in classes if f"`{name}`" not in page} == set()


def test_importing_the_package_loads_no_mathematics():
    script = "import sys, shrinkproof; print(*{'sympy', 'numpy', 'flint'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "\n"


@pytest.mark.parametrize(
    ("result", "shown"),
    [
        (lambda: sp.derive("horseshoe", p=5), "Tail, for sparse signals"),
        (lambda: sp.table("u_shaped(a=1/2)", p=7), "10/11"),
        (lambda: sp.sparse("horseshoe", sparsity=0.01, table="testing"), "The Bayes oracle"),
    ],
)
def test_a_result_prints_the_same_after_pickling(result, shown):
    found = result()
    assert shown in repr(found)
    assert repr(pickle.loads(pickle.dumps(found))) == repr(found) == str(found)
