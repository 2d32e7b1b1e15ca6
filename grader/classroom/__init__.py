"""Grades a class: finds the hand-ins, checks each in isolation, and reports."""
