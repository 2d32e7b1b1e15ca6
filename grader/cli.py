"""The `tool-choice` command. Each command imports what it needs, so that `--help` is instant."""

import io
import json
import sys
from pathlib import Path
from typing import Any

import click

from grader.language import LANGUAGES, CourseError, entry, say, use_language
from grader.store.files import settings_path

PATH = click.Path(path_type=Path)


def _help(key: str) -> str:
    return str(entry(f"cli.{key}"))


class _Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):  # A Windows pipe would default to cp1252.
                stream.reconfigure(encoding="utf-8", errors="replace")
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CourseError as problem:
            click.echo(problem.message.text(), err=True)
            ctx.exit(2)


@click.group(cls=_Commands, help=_help("about"))
@click.version_option(package_name="tool-choice-course", help=_help("version"))
def main() -> None:
    pass


language_option = click.option(
    "--lang", type=click.Choice(LANGUAGES, case_sensitive=False), help=_help("lang")
)
folder_argument = click.argument(
    "folder",
    metavar="[DIR]",
    type=click.Path(path_type=Path, resolve_path=True),
    default=lambda: _own_copy(),
)


def _own_copy() -> Path:
    """The copy that the terminal is in, or else the usual one."""
    here = Path.cwd()
    return here if settings_path(here).exists() else Path.home() / "my-tool-choice-course"


def _prepare(folder: Path, lang: str | None, workshop: bool | None = None) -> str:
    from grader.workspace.init import init_copy

    changes = init_copy(folder, lang, workshop)
    for warning in changes.warnings:
        click.echo(warning.text(), err=True)
    click.echo(say("workspace.ready", folder=str(folder), updated=changes.updated))
    return changes.settings.language


@main.command(help=_help("start.about"))
@folder_argument
@language_option
@click.option("--port", type=click.IntRange(0, 65535), default=8888, help=_help("start.port"))
@click.option("--no-browser", is_flag=True, help=_help("start.no-browser"))
def start(folder: Path, lang: str | None, port: int, no_browser: bool) -> None:
    from grader.workspace.lab import open_lab

    language = _prepare(folder, lang)
    click.echo(say("workspace.opening"))
    open_lab(folder, language, port, browser=not no_browser)


@main.command(help=_help("init.about"))
@folder_argument
@language_option
@click.option("--workshop/--no-workshop", default=None, help=_help("init.workshop"))
def init(folder: Path, lang: str | None, workshop: bool | None) -> None:
    _prepare(folder, lang, workshop)


@main.command(help=_help("reset.about"))
@click.argument("exercise")
@folder_argument
def reset(exercise: str, folder: Path) -> None:
    from grader.workspace.reset import reset_exercise

    kept = reset_exercise(folder, exercise)
    click.echo(say("workspace.reset", id=exercise, kept=str(kept or "")))


@main.command(help=_help("check.about"))
@click.argument("path", type=PATH)
@click.option("--json", "as_json", is_flag=True, help=_help("check.json"))
@language_option
def check(path: Path, as_json: bool, lang: str | None) -> None:
    from grader.replay.own_work import check_path
    from grader.views import render
    from grader.workspace.progress import summary

    if lang:
        use_language(lang)
    checked = check_path(path)
    use_language(lang or checked.results[0].language)
    if as_json:
        click.echo(json.dumps({"exercises": [r.as_json() for r in checked.results]}, indent=2))
    else:
        click.echo(summary(path, checked.results))
    for warning in checked.warnings:
        click.echo(render.presentable(warning.text()), err=True)
    sys.exit(0 if checked.all_passed else 1)


@main.command(help=_help("build.about"))
@click.argument("lessons", nargs=-1)
@click.option("--check", "only_check", is_flag=True, help=_help("build.check"))
def build(lessons: tuple[str, ...], only_check: bool) -> None:
    from grader.authoring import build as notebooks

    root = notebooks.project_root()
    if not only_check:
        click.echo(say("authoring.built", count=len(notebooks.build(root, lessons))))
        return
    stale = [path.relative_to(root).as_posix() for path in notebooks.stale(root, lessons)]
    click.echo("\n".join(say("authoring.stale", path=p) for p in stale) or say("authoring.fresh"))
    sys.exit(1 if stale else 0)
