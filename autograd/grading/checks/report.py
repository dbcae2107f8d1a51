"""The results of `check_engine` and `check_network`, and how they are shown as text and in a notebook."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from html import escape
from typing import Any, Self

from autograd._display import tables
from autograd._display.html_page import data_url
from autograd._display.notation import Notation
from autograd._display.number_format import number
from autograd._display.style import LIGHT
from autograd.drawing.graph import build_picture
from autograd.drawing.labels import DotLabels
from autograd.drawing.subgraph import box_contents, visible_subgraph
from autograd.engine import Value, sweep, topological_order
from autograd.grading.checks import scoring
from autograd.grading.checks.cases import Case, build_graph

MOST_PICTURES = 3


@dataclass(frozen=True)
class Failure:
    """One mistake, with the smallest expression that shows it."""

    expression: str
    inputs: dict[str, float]
    quantity: str  # such as "a.grad"
    expected: float
    got: float | str  # or the error that was raised
    operation: str
    mistake: str  # a short name, the same for every engine that makes it
    advice: str

    def __str__(self) -> str:
        if not self.expression:
            return self.advice
        given = ", ".join(f"{name} = {number(x)}" for name, x in self.inputs.items())
        got = self.got if isinstance(self.got, str) else number(self.got, 6)
        numbers = f"{self.quantity}: expected {number(self.expected, 6)}, got {got}"
        case = f"{self.expression}, with {given}" if given else self.expression
        return f"{case}\n{numbers}\n{self.advice}"

    def draw(self) -> Any:
        """The expression's graph with the right gradients, and the wrong number marked."""
        if not self.inputs:
            raise ValueError("only a failure of check_engine has a graph to draw")
        nodes = build_graph(Case(self.expression, "", "", a=self.inputs["a"]), Value)
        for name, node in nodes.items():
            node.label = name
        shown = visible_subgraph([nodes["y"]])
        name, _, part = self.quantity.partition(".")
        yours = "yours raised" if isinstance(self.got, str) else f"your {part} {number(self.got)}"
        contents = box_contents(shown, sweep(topological_order(nodes["y"])))._replace(remarks={nodes[name]: yours})
        return build_picture(DotLabels([nodes["y"]], shown, contents, LIGHT, 4, collapse=False), "LR", 90, local=True)


@dataclass(frozen=True, repr=False)
class Report(tables.Report):
    """True when every check passed. `score`, from 0 to 1, is the mean of `skills`, weighted by `weights`."""

    name: str
    score: float | None  # None if the class cannot be checked. Its one failure then says why
    passed: int
    total: int
    skills: dict[str, float]  # what each skill earned, from 0 to 1
    weights: dict[str, float]  # each skill's share of the score
    failures: list[Failure]  # the smallest case for each mistake
    remarks: list[str]  # what is worth knowing, but does not lower the score

    @classmethod
    def of(
        cls, name: str, skills: Mapping[str, float], results: list[bool], weights: Mapping[str, float],
        failures: list[Failure], remarks: list[str], **more: Any,
    ) -> Self:  # fmt: skip
        """`results` says whether each check passed."""
        total_weight = sum(weights[skill] for skill in skills) or 1.0
        shares = {skill: round(weights[skill] / total_weight, 12) for skill in skills}
        score, skills = scoring.weighted_mean(skills, weights), {name: round(float(x), 4) for name, x in skills.items()}
        return cls(name, score, sum(results), len(results), skills, shares, failures, remarks, **more)

    @classmethod
    def unchecked(cls, name: str, reason: str, advice: str, **more: Any) -> Self:
        return cls(name, None, 0, 0, {}, {}, [Failure("", {}, "", 0, "", "", reason, advice)], [], **more)

    def __bool__(self) -> bool:
        return not self.failures

    def to_dict(self) -> dict[str, Any]:
        """The report as a dict for `json.dumps`. A result that is not finite becomes text.

        >>> from autograd.grading import check_engine
        >>> check_engine(Value).to_dict()["failures"]
        []
        """
        data = asdict(self)
        for failure in data["failures"]:
            if isinstance(failure["got"], float) and not math.isfinite(failure["got"]):
                failure["got"] = str(failure["got"])
        return data

    def _summary(self) -> str:
        if self.score is None:
            return f"{self.name} cannot be checked, and has no score."
        return f"{self.name} scores {number(self.score)}. It passed {self.passed} of {self.total} checks."

    def table(self, notation: Notation) -> tables.ResultTable:
        """The summary, and each skill with its part of the score."""
        rows = [(name, f"{number(round(self.skills[name] * x, 4))} of {number(x)}") for name, x in self.weights.items()]
        return tables.ResultTable(self._summary(), rows)

    def __repr__(self) -> str:
        failures = [f"{k}. " + str(failure).replace("\n", "\n   ") for k, failure in enumerate(self.failures, 1)]
        skills = "\n".join(f"  {skill:<15}{part}" for skill, part in self.table(Notation()).rows)
        return "\n\n".join(filter(None, [self._summary(), skills, *failures, *(f"Remark: {x}" for x in self.remarks)]))

    def _repr_html_(self) -> str:
        items = ""
        for k, failure in enumerate(self.failures):
            *lines, advice = map(escape, str(failure).split("\n"))
            items += "<li>" + ("<code>{}</code><br>{}<br>".format(*lines) if lines else "") + f"<b>{advice}</b>"
            if k < MOST_PICTURES and failure.inputs:
                picture = data_url(failure.draw().pipe("png"))
                items += f'<br><img alt="Its graph, with the wrong number marked" src="{picture}">'
            items += "</li>"
        remarks = "".join(f"<p>Remark: {escape(remark)}</p>" for remark in self.remarks)
        rows = "".join(f'<tr><th align="left">{x}&emsp;</th><td>{y}</td></tr>' for x, y in self.table(Notation()).rows)
        body = f"<p><b>{escape(self._summary())}</b></p><table>{rows}</table><ol>{items}</ol>{remarks}"
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


@dataclass(frozen=True, repr=False)
class EngineReport(Report):
    """The result of `check_engine`."""

    operations: list[str]  # those that the class has

    def _summary(self) -> str:
        return f"{super()._summary()} Its operations: {' '.join(self.operations) or 'none'}"


class NetworkReport(Report):
    """The result of `check_network`."""
