"""Reads a folder or an archive as it comes, and works out whose each notebook is."""
