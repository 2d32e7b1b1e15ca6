"""The commands for handing in and grading."""

import signal
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli.options import folder_argument, help_text, language_option, tell
from grader.language import Message, say, use_language

if TYPE_CHECKING:
    from grader.classroom.run import Run

MOST_NOTICES = 30
_RESOLVED = click.Path(path_type=Path, resolve_path=True, readable=False)


@click.command(help=help_text("pack.help.about"))
@folder_argument
@click.option("--name", help=help_text("pack.help.name"))
def pack(folder: Path, name: str | None) -> None:
    from grader.store.identity import remembered
    from grader.store.settings import load_settings
    from grader.workspace import pack as packing

    if settings := load_settings(folder):
        use_language(settings.language)
    if name is None and sys.stdin.isatty() and folder.is_dir() and not remembered(folder):
        name = click.prompt(say("pack.name"))
    for _, message in packing.pack(folder, name).notices:
        tell(message)


@click.command(help=help_text("classroom.help.about"))
@click.argument("path", type=_RESOLVED)
@click.option(
    "--out", type=_RESOLVED, metavar="DIR", required=True, help=help_text("classroom.help.out")
)
@click.option("--lessons", multiple=True, help=help_text("classroom.help.lessons"))
@click.option("--roster", type=_RESOLVED, metavar="FILE", help=help_text("classroom.help.roster"))
@click.option("--column", help=help_text("classroom.help.column"))
@click.option(
    "--out-of",
    type=click.FloatRange(0.01, 100_000),
    metavar="N",
    help=help_text("classroom.help.out-of"),
)
@click.option("--watch", is_flag=True, help=help_text("classroom.help.watch"))
@click.option("--hide-names", is_flag=True, help=help_text("classroom.help.hide-names"))
@language_option
@click.option("--no-sandbox", is_flag=True, help=help_text("classroom.help.no-sandbox"))
def grade(
    path: Path,
    out: Path,
    lessons: tuple[str, ...],
    roster: Path | None,
    column: str | None,
    out_of: float | None,
    watch: bool,
    hide_names: bool,
    lang: str | None,
    no_sandbox: bool,
) -> None:
    from grader.replay.child.launch import Launcher

    # It comes first, so that it loads the SDK while the rest is imported and read.
    launcher = click.get_current_context().with_resource(closing(Launcher(confined=not no_sandbox)))

    from grader.classroom.roster.table import read_roster
    from grader.classroom.run import Plan, grading
    from grader.classroom.syllabus import Syllabus

    if lang:
        use_language(lang)
    if (column or out_of) and not roster:
        raise click.UsageError(say("roster.column-alone"))
    plan = Plan(
        path,
        out,
        Syllabus.of(lessons),
        roster=read_roster(roster, column, out_of) if roster else None,
        launcher=launcher,
        hide_names=hide_names,
    )
    signal.signal(
        signal.SIGTERM, signal.default_int_handler
    )  # Child processes get ended either way.
    with grading(plan) as run:
        if no_sandbox:
            tell(Message("classroom.sandbox.off"), err=True)
        if watch:
            tell(Message("classroom.watching", {"report": (out / "report.html").as_uri()}))
            _watch(run)
        else:
            _once(run)


def _once(run: "Run") -> None:
    label, hidden = say("classroom.grading"), not sys.stderr.isatty()
    with click.progressbar(
        length=run.start(), label=label, show_pos=True, hidden=hidden, file=sys.stderr
    ) as bar:
        *notices, summary = run.finish(lambda: bar.update(1))
    for notice in notices[:MOST_NOTICES]:
        tell(notice, err=True)
    if len(notices) > MOST_NOTICES:
        tell(Message("classroom.more", {"count": len(notices) - MOST_NOTICES}), err=True)
    tell(summary)


def _watch(run: "Run") -> None:
    """Notices name people, and a projector may show the terminal: they stay in the report."""
    last = None
    with suppress(KeyboardInterrupt):
        for news in run.watch():
            if news != last:
                tell(news)
            last = news
    if last:
        run.publish()  # So that the page no longer says that it is live.


COMMANDS = (pack, grade)
