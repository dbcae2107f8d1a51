"""Mark a class's work. `homework/` sets and marks worksheets. `checks/` and `command/` grade students' own code."""

from autograd.grading.checks.engine import check_engine
from autograd.grading.checks.network import check_network
from autograd.grading.checks.report import EngineReport, Failure, NetworkReport
from autograd.grading.gradebook import FilledGradebook, fill_gradebook
from autograd.grading.homework.assignment import Assignment
from autograd.grading.homework.results import ClassResults, HandInProblem

__all__ = [
    "Assignment",
    "ClassResults",
    "EngineReport",
    "Failure",
    "FilledGradebook",
    "HandInProblem",
    "NetworkReport",
    "check_engine",
    "check_network",
    "fill_gradebook",
]
