"""LaTeX in, the plain grammar out. TeX is never run, and what is ambiguous is refused."""
