"""Fills in the instructor's own Canvas or Moodle export, so that it can be imported again."""
