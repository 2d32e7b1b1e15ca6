"""The commands that a learner uses on their own copy."""

import json
import sys
from pathlib import Path

import click

from grader.cli.options import PATH, folder_argument, help_text, language_option
from grader.language import current_language, say, use_language


def _prepare(folder: Path, lang: str | None, workshop: bool | None = None) -> str:
    from grader.workspace.init import init_copy

    changes = init_copy(folder, lang, workshop)
    for warning in changes.warnings:
        click.echo(warning.text(), err=True)
    click.echo(say("workspace.ready", folder=str(folder), updated=changes.updated))
    return changes.settings.language


@click.command(help=help_text("cli.start.about"))
@folder_argument
@language_option
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8888, help=help_text("cli.start.port")
)
@click.option("--no-browser", is_flag=True, help=help_text("cli.start.no-browser"))
@click.option("--live", is_flag=True, help=help_text("live.start-option"))
def start(folder: Path, lang: str | None, port: int, no_browser: bool, live: bool) -> None:
    from grader.workspace.lab import open_lab

    language = _prepare(folder, lang)
    if live:
        from grader.practice.live.budget import DEFAULT_CAP, dollars

        click.echo(say("live.starting", cap=dollars(DEFAULT_CAP)))
    click.echo(say("workspace.opening"))
    open_lab(folder, language, port, browser=not no_browser, live=live)


@click.command(help=help_text("cli.init.about"))
@folder_argument
@language_option
@click.option("--workshop/--no-workshop", default=None, help=help_text("cli.init.workshop"))
def init(folder: Path, lang: str | None, workshop: bool | None) -> None:
    _prepare(folder, lang, workshop)


@click.command(help=help_text("cli.reset.about"))
@click.argument("exercise")
@folder_argument
def reset(exercise: str, folder: Path) -> None:
    from grader.workspace.reset import reset_exercise

    kept = reset_exercise(folder, exercise)
    click.echo(say("workspace.reset", id=exercise, kept=str(kept or "")))


@click.command(help=help_text("cli.check.about"))
@click.argument("path", type=PATH)
@click.option("--json", "as_json", is_flag=True, help=help_text("cli.check.json"))
@language_option
def check(path: Path, as_json: bool, lang: str | None) -> None:
    from grader.replay.own_work import check_path
    from grader.store.settings import load_settings
    from grader.views import render
    from grader.workspace.progress import summary

    settings = load_settings(path if path.is_dir() else path.parent)
    use_language(lang or (settings.language if settings else current_language()))
    checked = check_path(path)
    use_language(lang or checked.results[0].language)
    if as_json:
        click.echo(json.dumps({"exercises": [r.as_json() for r in checked.results]}, indent=2))
    else:
        click.echo(summary(path, checked.results))
    for warning in checked.warnings:
        click.echo(render.presentable(warning.text()), err=True)
    sys.exit(0 if checked.all_passed else 1)


COMMANDS = (start, init, reset, check)
