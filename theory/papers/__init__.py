"""The papers, as data: each has a folder of claim files with about.txt, and an outline."""
