"""Checks saved notebooks without a kernel, by running their cells in a fresh namespace."""
