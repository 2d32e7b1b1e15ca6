"""Verdicts, replies and costs as HTML and as plain text. No widgets and no grading rules."""
