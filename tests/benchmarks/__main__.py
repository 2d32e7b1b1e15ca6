"""Prints the tables of docs/performance.md: `python -m tests.benchmarks [AREA...]`."""

from importlib import import_module
from pathlib import Path

import click

AREAS = sorted({path.stem for path in Path(__file__).parent.glob("[a-z]*.py")} - {"timing"})


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


@click.command()
@click.argument("areas", nargs=-1, type=click.Choice(AREAS))
def main(areas):
    for area in areas or AREAS:
        print(f"\n## {area}\n\n| What | Time | Baseline | Ratio | Note |\n|---|---|---|---|---|")
        for row in import_module(f"{__package__}.{area}").measure():
            against = ratio = ""
            if row.baseline_seconds:
                against = f"{row.baseline}: {duration(row.baseline_seconds)}"
                ratio = f"{row.seconds / row.baseline_seconds:.3g}"
            cells = (row.what, duration(row.seconds), against, ratio, row.note)
            print(f"| {' | '.join(cells)} |", flush=True)


main()
