"""Reads a saved notebook without running it: its lesson, and what its cells define and need."""
