"""The formula tab: a typed formula's value, gradients and steps, at the inputs that the sliders give."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from autograd._display.equations import joined, mathml
from autograd._display.latex import UnicodeLatex
from autograd.cli.parsing import parse_formula, variables_in
from autograd.engine import Value
from autograd.stepping import graph_scene, player
from autograd.stepping.recording import record
from nn.playground.settings.schema import MAX_INPUTS, MAX_VALUES, Settings

DIGITS = 4


def values_for(settings: Settings) -> dict[str, float]:
    """The value of each variable in the formula. A new variable starts at 1."""
    names = variables_in(settings.formula)
    if len(names) > MAX_INPUTS:
        raise ValueError(f"the formula has {len(names)} inputs, and the limit is {MAX_INPUTS}")
    return {name: dict(settings.values).get(name, 1.0) for name in names}


def variables_for(settings: Settings) -> dict[str, Value]:
    return {name: Value(number, name) for name, number in values_for(settings).items()}


def with_values(settings: Settings, new: dict[str, float]) -> Settings:
    """Set some inputs. Those that the formula lacks keep their values, since it may only be mistyped for a moment."""
    values = {name: new.get(name, old) for name, old in values_for(settings).items()}
    others = [pair for pair in settings.values if pair[0] not in values]
    return replace(settings, values=(*values.items(), *others)[:MAX_VALUES])


def view_for(settings: Settings) -> dict[str, Any]:
    """What the tab shows. If the formula is undefined at these inputs, the sliders stay, so the user can move them."""
    view: dict[str, Any] = {"text": settings.formula, "inputs": [], "result": "", "fault": "", "scene": None}
    try:
        variables = variables_for(settings)
        view["inputs"] = [{"name": name, "value": x.data, "gradient": ""} for name, x in variables.items()]
        result, n = parse_formula(settings.formula, variables), UnicodeLatex(DIGITS)
        recording = record(result, "backward", None, DIGITS)
        view["scene"] = player.payload(graph_scene.build_scene(recording, is_steady=True))
    except (ValueError, ArithmeticError) as error:
        return view | {"fault": str(error)}
    for shown, x in zip(view["inputs"], variables.values()):
        slope = n.numeral(recording.derivatives.get(x, 0.0))
        shown["gradient"] = mathml(joined([n.derivative(result.label, x.label), "=", slope]))
    return view | {"result": mathml(joined([n.name(result.label).text, "=", n.numeral(result.data)]))}
