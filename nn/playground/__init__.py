"""Train a network live, and follow any gradient down to a single step of the chain rule.

The page (`page/`) only draws. It sends messages to `controller`, through one of the `hosts/`. The controller uses:

settings/   what a user can set, with presets and links
data/       generated data, drawn points and CSV files
run/        the record of each run, and the model at one moment of it
views/      the numbers and text that the page draws
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from nn.playground.controller import Controller
from nn.playground.run import compatibility
from nn.playground.run.user_model import UserModel
from nn.playground.settings import links
from nn.playground.settings.schema import Settings, as_text

if TYPE_CHECKING:
    from nn.playground.hosts.widget import Playground

__all__ = ["show"]


def show(model: Any = None, X: Any = None, y: Any = None, *, link: str = "", **settings: Any) -> Playground:
    """Show the playground in a notebook. Given a model and data, it trains a copy, which `.model` returns.

    `link` comes from the Share button. Any setting in a link can also be an argument, as in `show(preset="xor")` or
    `show(model, X, y, loss="hinge", rate=0.1, hide=["data"])`.
    """
    controller = controller_for(model, X, y, link, settings)
    try:
        from nn.playground.hosts.widget import Playground
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"the playground needs {error.name} in a notebook: pip install anywidget, and restart Jupyter. "
            "Or run chainrule-playground in a terminal"
        ) from None
    return Playground(controller)


# ---- Turn the arguments of `show` into a controller. Unlike in a link, a setting that cannot be used is an error.


def controller_for(model: Any, X: Any, y: Any, link: str, settings: Mapping[str, Any]) -> Controller:
    if len({part is None for part in (model, X, y)}) > 1:
        raise TypeError("give a model, X and y together, or none of them")
    user_model = None if model is None else UserModel.of(model, X, y)
    if "preset" in settings:
        link = f"preset={settings['preset']}"
    start, errors = links.read(link, user_model.settings if user_model else None)
    if errors:
        raise ValueError(f"cannot use {link[:60]!r}: {errors[0]}")
    if settings and not user_model and not link:
        start = Settings()  # as in a link that names no preset
    wanted = start.with_changes({name: as_text(value) for name, value in settings.items()})
    if "loss" in settings and "output" not in settings and not user_model:
        wanted = replace(wanted, output=compatibility.outputs(wanted.loss)[0])
    controller = Controller(user_model, wanted)
    for name in ("loss", "output", "init"):
        if (name in settings or wanted.init == "own") and getattr(controller.settings, name) != getattr(wanted, name):
            raise ValueError(
                f"{name}={getattr(wanted, name)!r} does not go with the data, the model and the other settings"
            )
    return controller
