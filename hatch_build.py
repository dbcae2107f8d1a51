"""Ship autograd/__init__.py as a top-level autograd.py, so that it cannot overwrite PyPI's autograd package."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ShareTheFolder(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":  # an editable install uses the checkout as it is
            build_data["force_include"]["autograd/__init__.py"] = "autograd.py"
