"""`check_engine`: run the cases, and count each mistake against the operation or the skill that caused it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from itertools import product
from typing import Any

from autograd._core import arguments
from autograd.grading.checks import advice, cases, design, diagnosis, scoring
from autograd.grading.checks.cases import OPERATIONS, REFLECTED, Case, Engine, Outcome, agree, reference
from autograd.grading.checks.report import EngineReport, Failure
from autograd.grading.checks.running import error_place, error_text, quietly
from autograd.grading.checks.scoring import OperationResult


def check_engine(
    engine: Any, require: str | Iterable[str] = (), *, weights: Mapping[str, float] | None = None
) -> EngineReport:
    """Compare a class that has `.data`, `.grad`, `.backward()` and operators with ours, on many small graphs.

    It tries every operation that the class has. `require` names those that are scored, such as "+ * tanh|relu", where
    | means either. Without it, those that the class has are scored. `weights` says how much each skill counts:
    "values", "local rules", "adding up", "order" and "plain numbers".

    >>> from autograd.engine import Value
    >>> check_engine(Value).score
    1.0
    """
    if not isinstance(engine, type):
        raise TypeError(f"pass the class itself, as in check_engine(MyValue), got {type(engine).__name__}")
    return grade_engine(engine, design.sweeps_beside(engine), required_operations(require), weights)


def required_operations(require: str | Iterable[str]) -> list[tuple[str, ...]]:
    """Each requirement, as the operations of which any one will do."""
    names = re.sub(r"\s*\|\s*", "|", require).replace(",", " ").split() if isinstance(require, str) else require
    choices = (tuple(arguments.choice("operation", x, OPERATIONS) for x in str(name).split("|")) for name in names)
    return list(dict.fromkeys(choices))


def grade_engine(
    node: type, sweeps: list[Callable[..., Any]], required: list[tuple[str, ...]], weights: Mapping[str, float] | None,
    check_first: Callable[[Engine], None] = lambda engine: None,
) -> EngineReport:  # fmt: skip
    """`sweeps` are the functions outside the class that may be its sweep. `check_first` may raise, to refuse it."""
    weights, notes = arguments.weights(weights, scoring.ENGINE_WEIGHTS), list[str]()
    present = design.operations_of(node)
    with quietly(notes):
        check_first(engine := design.find_sweep(node, sweeps))
        if wanted := design.what_is_wanted(engine):
            return EngineReport.unchecked(node.__name__, *wanted, operations=present)
        grader = _Grader(engine, present, required)
        grader.check_everything()
        notes += advice.on_operations(engine, [name for name in present if grader.is_right(name)])
        if not grader.failures:
            notes += advice.on_sweep(engine, grader.helper("*+"))
    if engine.function:
        notes.append(f"The sweep is the function {engine.sweep}(y), and it was graded as y.backward().")
    scored = max(product(*grader.required), key=lambda names: scoring.weighted_mean(grader.skills(names), weights))
    is_free = any(x.operation not in scored for x in grader.failures if x.operation not in "+*")
    if required and is_free:
        notes.append(f"The score covers only {' '.join(scored)}. A mistake in another operation costs nothing.")
    skills = grader.skills(scored)
    return EngineReport.of(node.__name__, skills, grader.passed, weights, grader.failures, notes, operations=present)


class _Grader:
    def __init__(self, engine: Engine, present: list[str], required: list[tuple[str, ...]]) -> None:
        self.engine, self.present = engine, present
        self.misspelt = design.misspelt_methods(engine.node, [*OPERATIONS.values(), *REFLECTED.values()])
        self.required = required
        self.results: dict[str, OperationResult] = {}
        self.order: list[bool] = []  # the checks of the sweep's order
        self.conveniences: list[bool] = []  # those that belong to no scored operation
        self.passed: list[bool] = []  # every check
        self.causes: list[Failure] = []  # every mistake that was found
        self.failures: list[Failure] = []  # those that are reported
        self.methods: dict[str, str] = {}  # the method that each of those is in, by its expression

    def check_everything(self) -> None:
        self._report_sweep()
        names = {*self.present, *(name for name, method in OPERATIONS.items() if method in self.misspelt)}
        names |= {choices[0] for choices in self.required if not names & set(choices)}
        if not {"+", "*"} & names:  # without them, no graph can show the order of the sweep
            names |= {"+", "*"}
        has_rpow = hasattr(self.engine.node, "__rpow__") or "__rpow__" in self.misspelt
        # + and * go first, with the order of the sweep, since an engine often builds the rest out of those.
        for is_first in (True, False):
            group = [name for name in OPERATIONS if name in names and (name in ("+", "*")) == is_first]
            for case in (case for name in group for case in cases.alone(name, has_rpow)):
                self._check(case)
            group = [name for name in group if name in self.present]
            for name in group:
                self._check_arriving_gradient(name)
            if {"+", "*"} & set(self.present):
                for case in cases.combined(group, self.helper):
                    self._check(case)
        self._check_order_by_writes()
        self.required = [tuple(name for name in choices if name in self.results) for choices in self.required]
        if not self.required:  # then an operation that cannot run is no worse than one that is not there
            self.required = [(name,) for name, x in self.results.items() if x.runs or name in ("+", "*")]
            self.conveniences += [False for name in self.results if (name,) not in self.required]

    def skills(self, scored: Iterable[str]) -> dict[str, float]:
        operations = [self.results[name] for name in dict.fromkeys(scored)]
        return scoring.engine_skills(operations, bool(self.order) and all(self.order), self.conveniences)

    def is_right(self, operation: str, is_last: bool = False) -> bool:
        """Whether no mistake has been found in an operation on nodes."""
        return not any(self._spoils(cause, operation, is_last) for cause in self.causes)

    def helper(self, choices: str, is_last: bool = False) -> str:
        """The first of these operations that the engine has, preferring one that is right."""
        present = [name for name in choices if name in self.present] or [choices[0]]
        return next((name for name in present if self.is_right(name, is_last)), present[0])

    def _report_sweep(self) -> None:
        """We work around these mistakes, so that the rest still earns its marks."""
        engine, sign = self.engine, self.helper("+*")
        one_step = Case(design.ONE_STEP.format(sign), "alone", sign)
        two_steps = Case(design.TWO_STEPS.format(sign), "chained", sign)
        is_misnamed = engine.sweep != "backward" and not engine.function
        for is_made, mistake, case, as_written, checks in [
            (is_misnamed, "backward misnamed", one_step, Engine(engine.node), self.conveniences),
            (engine.needs_seed, "not seeded", one_step, engine._replace(needs_seed=False), self.order),
            (engine.is_reversed, "order reversed", two_steps, engine._replace(is_reversed=False), self.order),
        ]:  # fmt: skip
            if is_made:
                self.failures.append(self._failure(case, cases.run(case, as_written), mistake))
                checks.append(False)
                self.passed.append(False)

    def _check(self, case: Case) -> None:
        theirs, ours = cases.run(case, self.engine), reference(case)
        result = self.results.setdefault(case.operation, OperationResult())
        if (case.is_optional and theirs.value is None) or (case.purpose == "shared" and self.engine.is_reversed):
            return
        is_forward, earlier, cause = not agree(theirs.value, ours.value), None, None
        if is_forward or not all(agree(theirs.grads.get(name), x) for name, x in ours.grads.items()):
            if self.engine.is_reversed and not is_forward and self._is_built_from_others(case):
                return  # its gradient has further to go than `cases.run` can take it
            earlier = self._earlier_cause(case, is_forward)
            cause = earlier or self._add(case, theirs, self._diagnose(case, theirs, is_forward))
        self.passed.append(cause is None)
        if cause and cause.mistake in advice.SWEEP_MISTAKES | advice.SHARING_MISTAKES | {"equal nodes"}:
            self.order.append(False)
        if case.purpose == "shared":
            if not earlier:
                self.order.append(cause is None)
        elif form := _convenience_in(case.code):
            if case.operation != "**":  # 2 ** a and a ** b need not be there, so a wrong one costs no more
                is_own = not earlier and result.has_right_rule
                is_wrong = cause is not None and (is_own or (is_forward and not case.helpers))
                result.conveniences[form] = result.conveniences.get(form, True) and not is_wrong
        elif case.purpose == "alone" and is_forward:
            result.runs &= theirs.value is not None
            result.has_right_values = result.has_right_rule = False
        elif cause and cause.mistake == "overwritten":
            if cause.operation == case.operation:
                result.adds_up = False
        elif cause and cause.mistake not in advice.SHARING_MISTAKES | {"equal nodes"}:
            result.has_right_rule &= cause.operation != case.operation and cause.mistake not in advice.SWEEP_MISTAKES
        elif not cause and case.purpose == "reused" and result.adds_up is None and any(ours.grads.values()):
            is_luck = any(x.mistake == "gradient not zero" for x in self.causes)
            if not is_luck and (result.has_right_rule or not case.helpers):
                result.adds_up = True

    # Mistakes in + and * hide others from the cases. Those must be found too, or mending the first would cost marks.

    def _check_arriving_gradient(self, name: str) -> None:
        case = diagnosis.without_arriving_gradient(name, self.engine) if self.is_right(name) else None
        if case and not (case.code.endswith("h * c") and self.is_right("*", is_last=True)):  # or a case will find it
            self._add(case, cases.run(case, self.engine), "arriving gradient")
            self.results[name].has_right_rule = False

    def _check_order_by_writes(self) -> None:
        signs = [sign for sign in "+*" if sign in self.present]
        if all(self.order) and signs and not any(map(self.is_right, signs)):
            found = [diagnosis.mistake_in_writes(sign, self.engine) for sign in signs]
            self.order.append(None in found)
            for case, mistake in [] if None in found else filter(None, found):
                if mistake:
                    self._add(case, cases.run(case, self.engine), mistake)

    def _diagnose(self, case: Case, theirs: Outcome, is_forward: bool) -> str:
        if not is_forward:
            return diagnosis.backward_mistake(case, theirs, self.engine)
        if theirs.value is None and diagnosis.method_for(case) in self.misspelt:
            return "misspelt method"
        return diagnosis.forward_mistake(case, theirs, self.engine)

    def _earlier_cause(self, case: Case, is_forward: bool) -> Failure | None:
        """A mistake that is already known, and that would make this case fail."""
        for cause in self.causes:
            if is_forward and cause.quantity != "y.data":
                continue  # a wrong gradient never explains a wrong value
            if not is_forward and cause.quantity == "y.data" and isinstance(cause.got, str):
                continue  # nor does an error that this case did not meet explain a wrong gradient
            if self._spoils(cause, case.operation):
                return cause
            is_last = case.purpose in ("scaled", "reused")
            if any(self._spoils(cause, name, is_last) for name in case.helpers):
                return cause
            if cause.mistake in advice.SWEEP_MISTAKES:
                return cause
            if cause.mistake in advice.SHARING_MISTAKES and case.purpose == "shared":
                return cause
            if cause.mistake in advice.SHARING_MISTAKES | {"overwritten"} and self._is_built_from_others(case):
                return cause  # such an operation may use a node twice, as in tanh = (e - 1) / (e + 1)
            if _convenience_in(cause.expression) and cause.operation == case.operation and case.is_optional:
                return cause
        return None

    def _spoils(self, cause: Failure, operation: str, is_last: bool = False) -> bool:
        """Whether a mistake affects every use of an operation, or its use as the last step of an expression."""
        # The last step's rule is given 1, and it runs first, so it has nothing to overwrite.
        is_harmless = cause.mistake == "arriving gradient" or (
            cause.mistake == "overwritten" and not self.engine.is_reversed
        )
        # A mistake in one way to call an operation, such as 2 + a, leaves its other uses right.
        is_elsewhere = cause.mistake in advice.SHARING_MISTAKES or _convenience_in(cause.expression)
        return cause.operation == operation and not is_elsewhere and not (is_last and is_harmless)

    def _is_built_from_others(self, case: Case) -> bool:
        return len(diagnosis.methods_used(next(cases.alone(case.operation)), self.engine)) > 1

    def _add(self, case: Case, theirs: Outcome, mistake: str) -> Failure:
        """Record a new mistake. It is reported unless the student has already been told the same thing."""
        failure = self._failure(case, theirs, mistake)
        self.causes.append(failure)
        if not any(_says_the_same(failure, earlier) for earlier in self.failures):
            self.failures.append(failure)
            self.methods[failure.expression] = diagnosis.method_for(case)
        return failure

    def _failure(self, case: Case, theirs: Outcome, mistake: str) -> Failure:
        ours, method = reference(case), diagnosis.method_for(case)
        right, found = {"y.data": ours.value, **ours.grads}, {"y.data": theirs.value, **theirs.grads}
        quantity = next((name for name in right if not agree(found.get(name), right[name])), "a.grad")
        got = found.get(quantity)
        text = advice.ADVICE[mistake].format(
            operation=case.operation,
            method=OPERATIONS[case.operation],
            called=method,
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
        used = diagnosis.methods_used(case, self.engine)
        broken = [x for x in self.failures if self.methods.get(x.expression) in used and x.operation != case.operation]
        broken = [x for x in broken if _could_cause(x, quantity, got)]
        if broken and case.purpose in ("alone", "number", "reflected"):
            text += f" It is built from {broken[0].operation}, so fix that first."
        shown = error_text(theirs.error) if got is None and theirs.error else got or 0.0
        return Failure(case.code, case.inputs, quantity, right[quantity] or 0.0, shown, case.operation, mistake, text)


def _convenience_in(expression: str) -> str:
    """Which way of calling an operation an expression tests, if it is one that an engine could do without."""
    if re.match(r"y = \(?\d", expression):
        return "2 + a"
    return "a + 2" if re.fullmatch(r"y = a ([-+*/] [\d.]+|\*\* b)", expression) else ""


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
