"""Fills in the instructor's own list or gradebook export, so that it can be imported again."""
