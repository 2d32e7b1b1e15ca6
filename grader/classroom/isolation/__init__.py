"""Runs submitted code where it can hurt nobody, and gets plain data back."""
