"""Generate notebooks from the lessons' sources: `python -m knn_course.refresh [LESSON...]`."""

import sys
from pathlib import Path

import click
from nbformat import ValidationError

from knn_course._support.paths import LESSONS, NOTEBOOKS, course_files, lecture_files
from knn_course.publishing.notebooks import write_notebook

FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("lessons", nargs=-1, type=Path)
@click.option("--sources", type=FOLDER, default=LESSONS, help="The folder of NN_name.md files.")
@click.option("--out", type=FOLDER, default=NOTEBOOKS, help="The folder of their notebooks.")
def main(lessons: tuple[Path, ...], sources: Path, out: Path) -> None:
    """Run LESSONS (by default all) and save their notebooks. Name one by number or by file."""
    found = course_files(sources, ".md") + lecture_files(sources, ".md")
    targets = {source: out / f"{source.stem}.ipynb" for source in found}
    chosen = [_find(lesson, targets, sources) for lesson in lessons] or found
    if not chosen:
        raise click.UsageError(f"{sources} holds no lesson named like 01_name.md.")
    failed = False
    for source in chosen:
        try:
            write_notebook(source, targets[source])
            click.echo(f"Refreshed {targets[source].name}")
        except (ValueError, OSError, ValidationError) as error:
            click.echo(f"{targets[source].name} was left unchanged. {error}", err=True)
            failed = True
    sys.exit(failed)


def _find(lesson: Path, targets: dict[Path, Path], sources: Path) -> Path:
    for source, target in targets.items():
        names = (source.name[:2], source.stem, source.name, target.name)
        if str(lesson).zfill(2) in names or lesson.resolve() in map(Path.resolve, (source, target)):
            return source
    raise click.UsageError(
        f"{lesson} is not the number, source or notebook of a lesson in {sources}."
    )


if __name__ == "__main__":
    main()
