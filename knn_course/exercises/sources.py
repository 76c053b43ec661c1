"""A student's functions: which they are, what text they came from, and compiling that again."""

import __future__

import ast
import contextlib
import dis
import inspect
import linecache
import sys
import textwrap
import traceback
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType
from typing import Any

LIBRARIES = {"knn_course", "sklearn", "scipy", "numpy", "pandas", *sys.stdlib_module_names}


def is_students(space: Mapping[str, object]) -> bool:
    """Whether these are the globals of a module that is none of the libraries."""
    return str(space.get("__name__")).partition(".")[0] not in LIBRARIES


def own_function(value: object) -> FunctionType | None:
    """The student's function that a value is, perhaps behind a library's decorator."""
    if isinstance(value, FunctionType) and is_students(value.__globals__):
        return value
    wrapped = callable(value) and inspect.getattr_static(value, "__wrapped__", None)
    return own_function(wrapped) if wrapped else None


def with_helpers(answer: object) -> list[FunctionType]:
    """The student's function, if it is one, and then every other of theirs that it uses."""
    found = list(filter(None, [own_function(answer)]))
    for function in found:
        used = [*outer_values(function).values(), *(function.__defaults__ or ())]
        found += [one for one in dict.fromkeys(map(own_function, used)) if one and one not in found]
    return found


def outer_values(function: FunctionType) -> dict[str, Any]:
    """What it uses of the notebook's variables and of an enclosing function's, by name."""
    names = [step.argval for step in steps(function.__code__) if step.opname == "LOAD_GLOBAL"]
    values = {name: function.__globals__[name] for name in names if name in function.__globals__}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # it has no value yet
            values[name] = cell.cell_contents
    return values


def steps(code: CodeType) -> Iterator[dis.Instruction]:
    """The instructions of the code, and of the functions and comprehensions within it."""
    for step in dis.get_instructions(code):
        yield step
        if isinstance(step.argval, CodeType):
            yield from steps(step.argval)


def definition(function: FunctionType) -> tuple[str, ast.FunctionDef | ast.Lambda]:
    """A function's own text, and its `def` or `lambda` in the cell or file that holds it."""
    code = function.__code__
    places = {(line, column) for line, _, column, _ in code.co_positions()}
    for text in _possible_texts(code):
        with contextlib.suppress(SyntaxError, ValueError):
            tree = ast.parse(text)
            for node in ast.walk(tree) if _compiles_to(tree, code) else ():
                match node:
                    case ast.FunctionDef(code.co_name, decorator_list=above):
                        if (above[0] if above else node).lineno == code.co_firstlineno:
                            indented = ast.get_source_segment(text, node, padded=True) or ""
                            return textwrap.dedent(indented), node
                    case ast.Lambda(_, body) if code.co_name == "<lambda>":
                        if (body.lineno, body.col_offset) in places:
                            return f"({ast.get_source_segment(text, node)})", node
    raise LookupError(f"The source of {code.co_name} is not known.")


def _possible_texts(code: CodeType) -> Iterator[str]:
    """`exec` keeps no source, but whoever called it may still hold the text."""
    yield "".join(linecache.getlines(code.co_filename))
    for caller, _ in traceback.walk_stack(inspect.currentframe()):
        for value in list(caller.f_locals.values()):
            held = value.values() if type(value) is dict else [value]
            yield from [one for one in held if type(one) is str and f"def {code.co_name}(" in one]


def _compiles_to(tree: ast.Module, code: CodeType) -> bool:
    """A file may have been edited since it ran. IPython compiles each statement by itself."""
    flags = code.co_flags & __future__.annotations.compiler_flag | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    units = [tree, *(ast.Module([statement], []) for statement in tree.body)]
    return any(s.argval == code for unit in units for s in steps(compile(unit, "", "exec", flags)))


def compile_like(code: CodeType, node: Any) -> CodeType:
    """The code of a `def` or `lambda`, in the file and the closure that `code` has."""
    outer: Any = ast.parse(f"def outer({', '.join(code.co_freevars)}): pass")
    node.name = "changed code"  # so that its own name still means what it did
    outer.body[0].body = [node if isinstance(node, ast.stmt) else ast.Expr(node)]
    module = compile(ast.fix_missing_locations(outer), code.co_filename, "exec")
    for _ in ("outer", "inner"):
        module = [constant for constant in module.co_consts if isinstance(constant, CodeType)][-1]
    return module
