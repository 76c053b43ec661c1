"""A lesson that is handed in: which of its cells need running."""

import symtable
from dataclasses import replace

from knn_course.grading.running.notebooks import Cell, Notebook, changed_names, course_cells, words


def student_part(lesson: Notebook, answers: set[str]) -> Notebook:
    """Without the course's own cells, but for those on which the student's code draws."""
    waiting = [cell for cell in lesson.cells if cell.is_code]
    needed = set(answers)

    def is_needed(cell: Cell) -> bool:
        checked = answers & words(cell.source) if cell.is_check else set()
        is_own = cell.source not in course_cells()
        return is_own or bool(needed & (changed_names(cell.source) | checked))

    while found := list(filter(is_needed, waiting)):
        waiting = [cell for cell in waiting if not is_needed(cell)]
        needed.update(*(_globals_read(cell.source) for cell in found))
    return replace(lesson, cells=[cell for cell in lesson.cells if cell not in waiting])


def _globals_read(source: str) -> set[str]:
    try:
        scopes = [symtable.symtable(source, "cell", "exec")]
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # a magic, or a fault
        return words(source)
    for scope in scopes:
        scopes += scope.get_children()
    return {one.get_name() for scope in scopes for one in scope.get_symbols() if one.is_global()}
