"""Mark a class's work. `by_hand/` sets and marks worksheets, and `student_code/` grades students' own engines."""

from autograd.grading.by_hand.assignment import Assignment
from autograd.grading.by_hand.results import ClassResults, HandInProblem
from autograd.grading.gradebook import FilledGradebook, fill_gradebook
from autograd.grading.student_code.checks.engine import check_engine
from autograd.grading.student_code.checks.network import check_network
from autograd.grading.student_code.checks.report import EngineReport, Failure, NetworkReport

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
