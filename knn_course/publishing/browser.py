"""What a page asks of Python. This runs in the reader's browser, beside NumPy alone."""

import ast
import contextlib
import html
import io
import json
import linecache
import re
import sys
import traceback
from textwrap import indent
from types import SimpleNamespace
from typing import Any, NoReturn

import knn_course as kc
from knn_course._support.markup import to_mathml
from knn_course.exercises.display import Note, to_html

ABSENT = ("pandas", "matplotlib", "scipy", "sklearn", "ipywidgets")
ONLY_NUMPY = "This needs `{}`, which the page lacks. Use NumPy, without `kc`, or use the notebook."
FORMULA = re.compile(r'<(span|div) class="math">(?:\\\(|\$\$)(.*?)(?:\\\)|\$\$)</\1>', re.DOTALL)
DEFINITIONS = ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom | ast.Assign


class NeedsNotebook(BaseException):
    """Not an Exception, so that the checker never takes it for a fault of the student's."""


class _Absent:
    """Stands for something that the lesson imports and the browser lacks."""

    def __init__(self, library: str) -> None:
        self._library = library

    def __call__(self, *_: object, **__: object) -> NoReturn:
        raise NeedsNotebook(self._library)

    def __getattr__(self, name: str) -> object:
        return object.__getattribute__(self, name) if name.startswith("_") else self()


def start() -> None:
    """From now on, importing a missing library interrupts a check."""
    finder = SimpleNamespace(find_spec=lambda name, *_: _Absent(name)() if name in ABSENT else None)
    sys.meta_path.insert(0, finder)


def with_mathml(page: str) -> str:
    """HTML from `to_html`, with formulas that a browser draws by itself."""
    display = {"span": "inline", "div": "block"}
    return FORMULA.sub(lambda m: to_mathml(html.unescape(m[2]), display[m[1]]), page)


def respond(message: str) -> str:
    """Answer a request from the page. Both are JSON."""
    request, printed = json.loads(message), io.StringIO()
    reply: dict[str, Any] = {}
    try:
        with contextlib.redirect_stdout(printed):
            shown = _act(request, reply) if "id" in request else None
    except NeedsNotebook as library:
        reply["status"] = f"needs {library}"
        shown = Note("Not checked", ONLY_NUMPY.format(library))
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [f"{frame.line}\n" for frame in frames if frame.filename.startswith("<answer")]
        reply["status"] = "".join(own[-1:] + traceback.format_exception_only(error)).rstrip()
        shown = Note("Not checked: Python stopped at an error", indent(reply["status"], "    "))
    reply["html"] = with_mathml(shown._repr_html_()) if shown else ""
    reply["printed"] = printed.getvalue()[:5000]
    reply["progress"] = [_progress(call)._repr_html_() for call in request["progress"]]
    return json.dumps(reply)


def _progress(call: str) -> Any:
    try:
        return eval(call, {"kc": kc})
    except NeedsNotebook as library:  # for an instructor's file of exercises
        return Note("Progress", f"These exercises need `{library}`. Use the notebook.")


def _act(request: dict[str, Any], reply: dict[str, Any]) -> Any:
    task: Any = kc.exercise(request["id"], request.get("seed", 0))
    if request["action"] == "another":
        task = task.another()
        prompt = task.definition.problem(task.seed).prompt
        return reply.update(seed=task.seed, prompt=with_mathml(to_html(prompt)))
    if request["action"] == "solution":
        return task.solution()
    answer = request.get("typed")
    if "source" in request:
        names = _earlier_names(request["earlier"])
        _run(request["source"], names)
        answer = eval(task.definition.name, names)
    elif task.definition.kind == "value":
        with contextlib.suppress(ValueError, SyntaxError):  # such as 1/4, which the checker reads
            answer = ast.literal_eval(str(answer).strip())
    result = task.check(answer, request.get("covered"))
    reply["status"] = result.status
    return result


def _earlier_names(cells: list[str]) -> dict[str, Any]:
    """What the lesson's imports and the answers above define, as after Run All."""
    names: dict[str, Any] = {"__name__": "__main__"}
    for source in cells:
        try:
            _run(source, names, DEFINITIONS)
        except NeedsNotebook as library:
            for alias in (one for one in ast.walk(ast.parse(source)) if isinstance(one, ast.alias)):
                names.setdefault(alias.asname or alias.name, _Absent(str(library)))
        except Exception:
            continue  # its own check reports this
    return names


def _run(source: str, names: dict[str, Any], kinds: Any = ast.stmt) -> None:
    file = f"<answer {hash(source):x}>"  # the checker reads the source, to point at a fault
    linecache.cache[file] = (len(source), None, f"{source}\n".splitlines(True), file)
    body = [node for node in ast.parse(source, "your answer").body if isinstance(node, kinds)]
    exec(compile(ast.Interactive(body), file, "single"), names)  # shows values, as a cell does
