"""Reads a folder or a zip as it comes, and works out whose each notebook is."""
