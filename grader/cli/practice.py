"""The commands that offer and probe the API."""

import click

COMMANDS: tuple[click.Command, ...] = ()
