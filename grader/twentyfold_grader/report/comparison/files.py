"""A comparison for other programs: Markdown for a pull request, and JUnit."""

from typing import TextIO
from xml.etree import ElementTree

from twentyfold_grader.report.comparison import wording
from twentyfold_grader.report.comparison.answers import Answers
from twentyfold_grader.report.comparison.change import Change
from twentyfold_grader.report.comparison.exact import LEVEL
from twentyfold_grader.report.files import add_element, write_suites, write_tables


def write_markdown(file: TextIO, answers: Answers) -> None:
    """What the terminal shows, as Markdown."""
    write_tables(file, answers.title(), answers.runs() | answers.facts(), answers.notes(), answers.tables())


def write_junit(file: TextIO, answers: Answers, change: Change) -> None:
    """A case for the tasks together, and one for each task, which fails only if it really got worse."""
    root = ElementTree.Element("testsuites", name="twentyfold compare")
    suite = add_element(root, "testsuite", name="on these tasks")
    case = add_element(suite, "testcase", classname="comparison", name="all tasks together")
    if change.fall.together <= LEVEL:
        lines = (f"{task.a.id}: {wording.move(task)}" for task in change.tasks if task.difference < 0)
        add_element(case, "failure", lines, message=wording.together(change))
    for task in change.tasks:
        case = add_element(suite, "testcase", classname=task.b.scenario, name=task.b.id)
        if task.conclusion == "worse":
            add_element(case, "failure", message=f"Got worse: passed {wording.move(task)}")
    compared = {task.b.id for task in change.tasks}
    scenarios = {task.id: task.scenario for side in (change.a, change.b) for task in side.run.tasks}
    for task_id in sorted(scenarios.keys() - compared):
        case = add_element(suite, "testcase", classname=scenarios[task_id], name=task_id)
        why = "Its versions differ" if task_id in answers.paired.other_versions else "One run has no graded trial of it"
        add_element(case, "skipped", message=why)
    if answers.notes():
        add_element(suite, "system-out", answers.notes())
    write_suites(file, root, answers.gates)
