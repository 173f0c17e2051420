"""Write the manual's generated files: each paper's findings, and the figures."""

from pathlib import Path

import shrinkproof as sp
from shrinkproof.reports.render.report import findings_page
from shrinkproof.theory.papers.catalogue import paper_names, read_paper

DOCS = Path(__file__).parent

if __name__ == "__main__":
    for name in paper_names():
        page = findings_page(read_paper(name), sp.audit(name))
        (DOCS / f"findings-{name}.md").write_text(page, encoding="utf-8")
    sp.plot("map").savefig(DOCS / "images" / "map.png", dpi=130)
    axes = {"p": "6..10", "b": "0.03:1:48:log"}
    proven = sp.plot("map", "u_shaped(a=1/2)", at=axes, certify=True)
    proven.savefig(DOCS / "images" / "proven-map.png", dpi=130)
