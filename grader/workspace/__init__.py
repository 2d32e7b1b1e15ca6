"""The learner's own copy of the course: create, update, reset, progress, and opening it."""
