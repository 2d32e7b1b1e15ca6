"""The commands for handing in and grading."""

import click

COMMANDS: tuple[click.Command, ...] = ()
