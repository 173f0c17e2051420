"""Each paper's claims, as data: a folder of claim files, with its title and notice in about.txt."""
