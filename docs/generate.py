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
    axes = {"a": "0:1:9", "b": "0.02:0.4:24:log"}
    proven = sp.plot("map", "u_shaped", p=10, at=axes, certify=True)
    proven.savefig(DOCS / "images" / "proven-map.png", dpi=130)
