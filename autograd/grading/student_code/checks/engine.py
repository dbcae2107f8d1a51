"""`check_engine`: run the cases, and count each failed check against the skill that caused it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from autograd._core import arguments
from autograd.grading.student_code.checks import advice, cases, diagnosis, method_names, remarks, scoring
from autograd.grading.student_code.checks.cases import OPERATIONS, REFLECTED, Case, Engine, Outcome, agree, reference
from autograd.grading.student_code.checks.report import EngineReport, Failure
from autograd.grading.student_code.checks.running import error_place, error_text, quietly

# The skill that a case shows when its gradients are right. Any other case shows "local rules".
_SKILL_SHOWN = {"chained": "order", "shared": "order", "reused": "adding up"}


def check_engine(
    engine: Any, require: str | Iterable[str] = (), *, weights: Mapping[str, float] | None = None
) -> EngineReport:
    """Compare a class that has `.data`, `.grad`, `.backward()` and operators with ours, on many small graphs.

    It tries the operations that the class has. `require` names those that it must have, such as ["+", "*", "tanh"].
    `weights` says how much each skill counts: "values", "local rules", "adding up", "order" and "plain numbers".

    >>> from autograd.engine import Value
    >>> check_engine(Value).score
    1.0
    """
    if not isinstance(engine, type):
        raise TypeError(f"pass the class itself, as in check_engine(MyValue), got {type(engine).__name__}")
    required, weights = required_operations(require), arguments.weights(weights, scoring.ENGINE_WEIGHTS)
    notes: list[str] = []
    with quietly(notes):
        grader = _Grader(engine, required)
        grader.check_everything()
        notes += remarks.on_operations(grader.engine, [name for name in grader.present if grader.is_right(name)])
        if not grader.failures:
            notes += remarks.on_sweep(grader.engine, grader.helper("*+"))
    return EngineReport.of(engine.__name__, grader.checks, weights, grader.failures, notes, operations=grader.present)


def required_operations(require: str | Iterable[str]) -> set[str]:
    names = require.replace(",", " ").split() if isinstance(require, str) else require
    return {arguments.choice("operation", name, OPERATIONS) for name in names}


class _Grader:
    def __init__(self, node: type, required: set[str]) -> None:
        self.engine = Engine(node)
        self.present = [name for name, method in OPERATIONS.items() if hasattr(node, method)]
        self.misspelt = method_names.misspelt_methods(node, [*OPERATIONS.values(), *REFLECTED.values()])
        # Without + or *, no graph can show the order of the sweep.
        self.required = required if {"+", "*"} & set(self.present) else required | {"+", "*"}
        self.checks: dict[str, list[bool]] = {skill: [] for skill in scoring.ENGINE_WEIGHTS}
        self.causes: list[Failure] = []  # every mistake that was found
        self.failures: list[Failure] = []  # those that are reported

    def check_everything(self) -> None:
        self._find_sweep()
        has_rpow = hasattr(self.engine.node, "__rpow__") or "__rpow__" in self.misspelt
        # + and * go first, with the order of the sweep, since an engine often builds the rest out of those.
        for group in (["+", "*"], [name for name in OPERATIONS if name not in ("+", "*")]):
            for name in group:
                if name in self.present or name in self.required or OPERATIONS[name] in self.misspelt:
                    for case in cases.alone(name, has_rpow):
                        self._check(case)
            if {"+", "*"} & set(self.present):
                for case in cases.combined([name for name in group if name in self.present], self.helper):
                    self._check(case)

    def is_right(self, operation: str, is_last: bool = False) -> bool:
        """Whether no mistake has been found in an operation on nodes."""
        return not any(_spoils(cause, operation, is_last) for cause in self.causes)

    def helper(self, choices: str, is_last: bool = False) -> str:
        """The first of these operations that the engine has, preferring one that is right."""
        present = [name for name in choices if name in self.present] or [choices[0]]
        return next((name for name in present if self.is_right(name, is_last)), present[0])

    def _find_sweep(self) -> None:
        """Work around a sweep that has another name or is not seeded, so that the rest still earns its marks."""
        node, sign = self.engine.node, self.helper("+*")
        has_backward = hasattr(node, "backward")
        names = ["backward"] if has_backward else method_names.possible_sweeps(node)
        tries = [Engine(node, name, needs_seed) for needs_seed in (False, True) for name in names]
        graphs = ["y = (a {0} b) {0} c", "y = a {0} b"]
        working = (engine for code in graphs for engine in tries if diagnosis.passes_gradient(engine, code))
        self.engine = next(working, self.engine)
        case = Case(f"y = a {sign} b", "alone", sign)
        theirs = cases.run(case, Engine(node))
        if self.engine.sweep != "backward":
            self.failures.append(self._failure(case, theirs, "backward misnamed"))
            self.checks["plain numbers"].append(False)
        if self.engine.needs_seed:
            theirs = cases.run(case, self.engine._replace(needs_seed=False))
            self.failures.append(self._failure(case, theirs, "not seeded"))
            self.checks["order"].append(False)

    def _check(self, case: Case) -> None:
        theirs, ours = cases.run(case, self.engine), reference(case)
        if case.is_optional and theirs.value is None:
            return
        if not agree(theirs.value, ours.value):
            self._count_forward_mistake(case, theirs)
            return
        if case.purpose in ("alone", "number", "reflected"):
            self.checks["values" if case.purpose == "alone" else "plain numbers"].append(True)
        if all(agree(theirs.grads.get(name), x) for name, x in ours.grads.items()):
            # A sweep that does nothing gets a gradient of 0 right too, and one that starts wrong is right only by luck.
            if any(ours.grads.values()) and all(cause.mistake != "gradient not zero" for cause in self.causes):
                self.checks[_SKILL_SHOWN.get(case.purpose, "local rules")].append(True)
            return
        cause = self._earlier_cause(case, is_forward=False)
        if cause is None:
            cause = self._add(case, theirs, diagnosis.backward_mistake(case, theirs, self.engine))
        is_sweep_error = cause.mistake == "raises" and cause.expression.startswith("h =")
        self.checks["order" if is_sweep_error else advice.skill_of(cause.mistake)].append(False)

    def _count_forward_mistake(self, case: Case, theirs: Outcome) -> None:
        cause = self._earlier_cause(case, is_forward=True)
        if cause is None:
            mistake = diagnosis.forward_mistake(case, theirs, self.engine)
            if theirs.value is None and diagnosis.method_for(case) in self.misspelt:
                mistake = "misspelt method"
            cause = self._add(case, theirs, mistake)
        # A wrong number is never only an inconvenience. An error may be: -a is often a * -1, with its plain number.
        errors = [x.got for x in self.causes if x.mistake in ("plain number", "missing reflected method")]
        is_optional = case.operation not in self.required and (
            cause.mistake == "misspelt method" or cause.got in errors
        )
        if theirs.value is None and (case.purpose in ("number", "reflected") or is_optional):
            self.checks["plain numbers"].append(False)
        else:
            self.checks["values"].append(False)
            self.checks["local rules"].append(False)

    def _earlier_cause(self, case: Case, is_forward: bool) -> Failure | None:
        """A mistake that is already known, and that would make this case fail."""
        for cause in self.causes:
            if is_forward and cause.quantity != "y.data":
                continue  # a wrong gradient never explains a wrong value
            if not is_forward and cause.quantity == "y.data" and isinstance(cause.got, str):
                continue  # nor does an error that this case did not meet explain a wrong gradient
            if _spoils(cause, case.operation):
                return cause
            if any(_spoils(cause, name, is_last=case.purpose == "scaled") for name in case.helpers):
                return cause
            if cause.mistake in advice.SWEEP_MISTAKES:
                return cause
            if cause.mistake in advice.SHARING_MISTAKES and case.purpose == "shared":
                return cause
            if cause.mistake in advice.SHARING_MISTAKES | {"overwritten"} and self._is_built_from_others(case):
                return cause  # such an operation may use a node twice, as in tanh = (e - 1) / (e + 1)
            if _has_number(cause.expression) and cause.operation == case.operation and case.is_optional:
                return cause
        return None

    def _is_built_from_others(self, case: Case) -> bool:
        first = next(cases.alone(case.operation))
        return len(diagnosis.operations_used(first, self.engine)) > 1

    def _add(self, case: Case, theirs: Outcome, mistake: str) -> Failure:
        """Record a new mistake. It is reported unless the student has already been told the same thing."""
        failure = self._failure(case, theirs, mistake)
        self.causes.append(failure)
        if not any(_says_the_same(failure, earlier) for earlier in self.failures):
            self.failures.append(failure)
        return failure

    def _failure(self, case: Case, theirs: Outcome, mistake: str) -> Failure:
        ours, method = reference(case), diagnosis.method_for(case)
        right, found = {"y.data": ours.value, **ours.grads}, {"y.data": theirs.value, **theirs.grads}
        quantity = next((name for name in right if not agree(found.get(name), right[name])), "a.grad")
        got = found.get(quantity)
        text = advice.ADVICE[mistake].format(
            operation=case.operation,
            method=OPERATIONS[case.operation],
            reflected=method,
            wanted=method,
            written=self.misspelt.get(method),
            sweep=self.engine.sweep,
            place=theirs.failed_in,
        )
        if mistake == "raises" and theirs.error:
            if theirs.value is not None:
                text = f"y.data is right. {text}"
            if "object is not iterable" in str(theirs.error):
                text += " A tuple of one input needs a comma: (self,)."
            text += error_place(theirs.error)
        used = [name for name in diagnosis.operations_used(case, self.engine) if name != case.operation]
        broken = [x.operation for x in self.failures if x.operation in used and _could_cause(x, quantity, got)]
        if broken and case.purpose in ("alone", "number", "reflected"):
            text += f" It is built from {broken[0]}, so fix that first."
        shown = error_text(theirs.error) if got is None and theirs.error else got or 0.0
        return Failure(case.code, case.inputs, quantity, right[quantity] or 0.0, shown, case.operation, mistake, text)


def _has_number(expression: str) -> bool:
    """Whether an expression is one such as 2 + a or a + 2.5."""
    words = expression.split()
    return len(words) == 5 and (words[2][0].isdigit() or (words[4][0].isdigit() and words[3] != "**"))


def _spoils(cause: Failure, operation: str, is_last: bool = False) -> bool:
    """Whether a mistake affects every use of an operation, or its use as the last step of an expression."""
    if is_last and cause.mistake == "arriving gradient":  # what arrives at the last step is 1
        return False
    is_elsewhere = cause.mistake in advice.OPERAND_MISTAKES | advice.SHARING_MISTAKES or _has_number(cause.expression)
    return cause.operation == operation and not is_elsewhere


def _could_cause(earlier: Failure, quantity: str, got: float | None) -> bool:
    """Whether a mistake in one operation could give this result in another that is built from it."""
    is_same_stage = (earlier.quantity == "y.data") == (quantity == "y.data")
    return is_same_stage and isinstance(earlier.got, str) == (got is None)


def _says_the_same(failure: Failure, earlier: Failure) -> bool:
    if failure.mistake != earlier.mistake:
        return False
    if failure.mistake == "raises" and (failure.got, failure.advice) == (earlier.got, earlier.advice):
        return True
    if failure.mistake == "misspelt method":
        return failure.advice == earlier.advice
    return failure.mistake in advice.REPEATED_MISTAKES or failure.operation == earlier.operation
