"""Records as text, and text into files."""
