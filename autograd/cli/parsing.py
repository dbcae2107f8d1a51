"""Build a graph from the command's formula and its variables."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches

from autograd._graph.expressions import CONSTANTS, FUNCTIONS, MAX_LENGTH, PATTERNS, Unreadable, evaluate, plain
from autograd._graph.recorded import same
from autograd.engine import Value, as_value

_RESULT_NAME = re.compile(r"\s*(\w+'*)\s*(?:\([\w\s,;]*\)\s*)?:?=(?!=)")


def parse_variables(assignments: Iterable[str]) -> dict[str, Value]:
    """Turn assignments into labelled leaves.

    >>> parse_variables(["w=-3", "x=1/2"])["x"].data
    0.5
    """
    variables = {}
    for assignment in assignments:
        typed, equals, text = assignment.partition("=")
        name = plain(typed.strip())
        if not equals or not name.isidentifier() or not text.strip():
            raise ValueError(f"expected name=number with no spaces, such as x=2, got {assignment[:40]!r}")
        if name in variables:
            raise ValueError(f"{name} is given twice")
        try:
            variables[name] = Value(_evaluate(text, {}).data, label=typed.strip())
        except ValueError:
            raise ValueError(f"{name} needs a finite number, such as 2.5 or 1/3, got {text[:40]!r}") from None
    return variables


def parse_formula(text: str, variables: Mapping[str, Value]) -> Value:
    """The graph of a formula, which may name its result: "L = (w*x - 1)^2", or "f(x) = x^2".

    >>> parse_formula("2*x^2", {"x": Value(3.0)}).data
    18.0
    """
    named = _RESULT_NAME.match(text[:MAX_LENGTH])
    if named and plain(named[1]) in variables:
        raise ValueError(f"{named[1]} names both the result and a variable")
    if named and "(" in named[0] and (named[1] in FUNCTIONS or re.search(r"[(,;]\s*\d", named[0])):
        raise ValueError('the left of = must be a name, as in "f(x) = x^2". Give x its value after the formula: x=3')
    result = _evaluate(" " * named.end() + text[named.end() :] if named else text, variables)
    if result.op is None:
        result = same(result)
    result.label = named[1] if named else next((name for name in "yfL" if name not in variables), "result")
    return result


def variables_in(text: str) -> list[str]:
    """The names that a formula needs values for, in the order that they come.

    >>> variables_in("L = sin(pi*w) + x₁*w")
    ['w', 'x1']
    """
    named = _RESULT_NAME.match(text[:MAX_LENGTH])
    formula = plain(text[named.end() if named else 0 : MAX_LENGTH])
    found = re.findall(rf"{PATTERNS['number']}|({PATTERNS['word']})( *\()?", formula)
    names = dict.fromkeys(name for name, bracket in found if name and not bracket)  # f(x) is no product
    return [name for name in names if name not in FUNCTIONS and name not in CONSTANTS]


def _evaluate(text: str, variables: Mapping[str, Value]) -> Value:
    try:
        return as_value(evaluate(text, {re.escape(name): x for name, x in variables.items()}))
    except Unreadable as error:
        if error.kind != "unknown":
            raise ValueError(f"cannot read the formula. {error}") from None
        if error.word in variables_in(text):
            name = error.word
            raise ValueError(f"{name} has no value. Give it one after the formula, as in {name}=1") from None
        similar = get_close_matches(error.word.lower(), FUNCTIONS, cutoff=0.65) if len(error.word) > 1 else []
        letters = sorted(error.word.lower())
        similar.sort(key=lambda function: sorted(function) != letters)  # swapped letters come first
        advice = f"Did you mean {similar[0]}?" if similar else f"Write a product with *, or use {', '.join(FUNCTIONS)}"
        raise ValueError(f"unknown function {error.word}. {advice}") from None
