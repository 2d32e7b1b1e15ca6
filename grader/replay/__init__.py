"""The one path from saved work to verdicts: for the home page, `check`, `pack` and `grade`."""
