import pytest

import shrinkproof as sp


@pytest.fixture
def draft(tmp_path):
    def drafted(text):
        (tmp_path / "main.tex").write_text(text)
        return sp.draft(tmp_path / "main.tex")

    return drafted
