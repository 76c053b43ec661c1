"""The `knn-course` command. Each command imports only what it needs."""

import io
import json
import sys
from pathlib import Path
from typing import Any

import click

from ._support.paths import CONTENTS, NOTEBOOKS
from .start import ADDED, KEPT, RECORD, copy_lessons, open_jupyterlab, split_options

DEFAULT_FOLDER = Path("knn-lessons")
LINES_SHOWN = 15
FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
PLATFORM = click.Choice(["canvas", "moodle", "brightspace", "blackboard"], case_sensitive=False)
EXERCISES = click.option(
    "--exercises",
    "--lessons",
    "first",
    multiple=True,
    metavar="ID...",
    help="Exercise ids. A lesson's number, review_a or review_b sets all in that notebook.",
)
PRIVATE = click.option("--private", multiple=True, type=FILE, help="A file of your own exercises.")


class Commands(click.Group):
    """A mistake in the input ends any command with its message, and no traceback."""

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise  # as after `| head`, which click ends quietly
        except (ValueError, OSError) as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=Commands)
@click.version_option(package_name="knn-course")
def main() -> None:
    """A Jupyter course on k-nearest neighbors."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every console can show every name


@main.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, metavar="[DIR] [JUPYTERLAB_OPTIONS]")
@click.option("--no-launch", is_flag=True, help="Copy the lessons without opening JupyterLab.")
@click.option("--course", type=FOLDER, help="Copy from your instructor's folder of lessons.")
@click.option("--lectures", is_flag=True, help="Copy the two lectures too, to teach from.")
def start(words: tuple[str, ...], no_launch: bool, course: Path | None, lectures: bool) -> None:
    """Copy the lessons to DIR (knn-lessons by default) and open them in JupyterLab.

    Files that are already there are never changed.
    """
    named, options = split_options(words)
    if len(named) > 1:
        raise click.UsageError("Give one folder. If its name has spaces, put it in quotes.")
    usual = Path() if Path(RECORD).exists() or Path(CONTENTS).exists() else DEFAULT_FOLDER
    folder = Path(named[0]).expanduser() if named else usual
    states = copy_lessons(folder, course, lectures)

    added = list(states.values()).count(ADDED)
    kept = f"{len(states) - added} already there and left as they are"
    click.echo(f"Lessons in {folder.resolve()}: {added} added, {kept}.")
    if news := [f"  {name} {one}." for name, one in states.items() if one not in (ADDED, KEPT)]:
        click.echo("\n".join(news))
        click.echo("To get one, rename your copy (it keeps your work) and run this command again.")
    if not no_launch:
        open_jupyterlab(folder, options)


@main.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
def course(folder: Path) -> None:
    """Make your own version of the course in DIR/notebooks, from the list in DIR/course.toml."""
    from .publishing.tailoring import build_course

    click.echo(build_course(folder))


@main.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
def exercises(as_json: bool) -> None:
    """List the course's exercises."""
    from .exercises.catalogue import file_stem, load_lesson, parts

    columns = ["id", "lesson", "kind", "points", "minutes", "title"]
    placed = {one: file_stem(part) for part in parts() for one in load_lesson(part)}
    rows = [{name: getattr(one, name) for name in columns} for one in placed]
    if as_json:
        click.echo(json.dumps(rows, indent=1))
        return
    table = [[*columns, "place"]]
    for (one, place), row in zip(placed.items(), rows, strict=True):
        table.append([*map(str, row.values()), "spare" if one.spare else place])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for line in table:
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())


@main.command(options_metavar="")
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.argument("more", nargs=-1, metavar="--exercises ID... [OPTIONS]")
@EXERCISES
@PRIVATE
@click.option("--title", help="The heading of the notebook. By default, DIR's name.")
@click.option("--example", type=click.Choice(["analysis", "capstone"]), help="Start from this.")
@click.option("--data", multiple=True, type=FILE, help="A file that goes with the handout.")
@click.option("--per-student", is_flag=True, default=None, help="Draw numbers from their ids.")
@click.option("--verdicts/--no-verdicts", default=None, help="Checks say if an answer is right.")
@click.option("--hints/--no-hints", default=None, help="Give the hints, or leave them out.")
@click.option("--url", help="The course's site, for a cell that installs it on Colab.")
def assign(folder: Path, more: tuple[str, ...], first: tuple[str, ...], **options: Any) -> None:
    """Make homework in DIR: a notebook for students, its key, and assignment.toml.

    With DIR alone, write the notebooks again from an edited assignment.toml.
    """
    from .grading.setting.authoring import set_homework

    given = {name: value for name, value in options.items() if value not in (None, ())}
    made = set_homework(folder, [*first, *more], list(given.pop("private", [])), **given)
    minutes = sum(exercise.minutes for exercise in made.exercises)
    exercises = f"{len(made.points)} exercise{'s' * (len(made.points) > 1)}"
    click.echo(
        f"{made.title}: {exercises}, {made.possible:g} points, about {minutes} minutes.\n"
        "The key earns every automatic mark, and the blank notebook earns none.\n"
        f"  Hand out      {', '.join(map(str, [made.handout_path, *made.data]))}\n"
        f"  Keep private  {folder / 'key'}\n"
        f"  Edit points   {folder / 'assignment.toml'}"
    )
    if not made.verdicts and (bundled := [one for one in made.points if one not in made.private]):
        click.echo(f"Students can still read these solutions in the package: {', '.join(bundled)}.")
    for exercise_id in made.memorisable:
        click.echo(f"{exercise_id} has no hidden inputs. Give it a generate= with more variety.")


@main.command(options_metavar="")
@click.argument("out", type=FOLDER)
@click.argument("more", nargs=-1, metavar="--exercises ID... [OPTIONS]")
@EXERCISES
@PRIVATE
@click.option("--versions", default=2, show_default=True, type=click.IntRange(1, 26))
@click.option("--seed", help="Gives the same exam again. By default, a new and secret one.")
@click.option("--title", default="Exam", help="The heading of each paper.")
def exam(out: Path, more: tuple[str, ...], first: tuple[str, ...], **options: Any) -> None:
    """Write versions of a paper exam, OUT/A.html and so on, each with its key."""
    from .grading.setting.exam import write_exam

    click.echo(write_exam(out, [*first, *more], **options))


@main.command()
@click.argument("notebook", type=FILE)
def check(notebook: Path) -> None:
    """Run your saved NOTEBOOK afresh, and show what it earns on the public checks."""
    from .grading.check import check_notebook

    click.echo(check_notebook(notebook, click.echo))


@main.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@click.option("--out", required=True, type=FOLDER, help="The folder for the results.")
@click.option("--gradebook", type=FILE, help="The sheet exported from your platform, to fill in.")
@click.option("--column", help="The gradebook's column, if it cannot be told from the title.")
@click.option("--groups", type=FILE, help="A sheet with two columns: a group, and one member.")
@click.option("--sandbox/--no-sandbox", default=True, help="Keep students' code from your files.")
@click.option("--jobs", type=click.IntRange(min=1), help="Notebooks to run at once.")
def grade(submissions: Path, out: Path, **options: Any) -> None:
    """Grade SUBMISSIONS (your platform's zip, or a folder) for the assignment in DIR.

    Run it again to resume, to regrade, or to take in what you typed in OUT/marks.csv.
    """
    from .grading.grade import grade

    try:
        summary = grade(source=submissions, out=out, **options)
    except KeyboardInterrupt:
        raise click.ClickException("Interrupted. Run the same command again to resume.") from None
    for heading, lines in summary.sections.items():
        click.echo(f"{heading} ({len(lines)}):")
        for line in lines[:LINES_SHOWN]:
            # A student's text must not be able to send commands to the terminal.
            click.echo("  " + "".join(char if char.isprintable() else " " for char in line))
        if len(lines) > LINES_SHOWN:
            click.echo(f"  and {len(lines) - LINES_SHOWN} more, in the report")
        click.echo()
    click.echo("\n".join(summary.headlines))
    click.echo(f"In {out}: grades.csv, marks.csv, feedback.zip and report.html.")


@main.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
def gradescope(folder: Path) -> None:
    """Export the assignment in DIR as a Gradescope autograder."""
    from .grading.setting.gradescope import export

    click.echo(f"Upload {export(folder)} as the autograder. It holds the key: keep it private.")
    click.echo("A [late] rule takes its percentage off the autograder's points alone.")
    click.echo("Set the due date and extensions on Gradescope: those under [late] are not used.")


@main.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.option("--out", required=True, type=FOLDER, help="The folder for the made-up class.")
@click.option("--students", default=30, show_default=True, type=click.IntRange(1, 5000))
@click.option("--platform", default="canvas", show_default=True, type=PLATFORM)
def practice(folder: Path, out: Path, students: int, platform: str) -> None:
    """Make up a class's submissions and gradebook for the assignment in DIR, to rehearse with."""
    from .grading.setting.assignment import load_assignment
    from .grading.setting.practice import write_practice_class

    download, book = write_practice_class(load_assignment(folder), out, students, platform)
    click.echo(f"Wrote {download} and {book}. The submissions hold solutions: keep them private.")


@main.command()
@click.argument("out", type=FOLDER)
@click.option("--url", help="Where the site will be. With it, the site serves Colab too.")
@click.option("--course", type=FOLDER, default=NOTEBOOKS, help="Your own course's notebooks.")
def site(out: Path, url: str | None, course: Path) -> None:
    """Build the course's website in OUT."""
    try:
        from .publishing.site import build_site
    except ModuleNotFoundError as error:
        raise click.ClickException(
            f'{error}. Install the course again with its `site` extra: pip install ".[site]"'
        ) from None

    click.echo("Building the site, which takes a few minutes.")
    elsewhere = build_site(out, url, course)
    click.echo("\n  ".join([f"{len(elsewhere)} exercises link to their notebook.", *elsewhere]))
    click.echo(f'To see the site, run: python -m http.server --bind 127.0.0.1 --directory "{out}"')
