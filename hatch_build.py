"""Ship autograd/__init__.py as a top-level autograd.py, so that it cannot overwrite PyPI's autograd package."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ShareTheFolder(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = TemporaryDirectory()
        if version != "editable":  # an editable install uses the checkout as it is
            build_data["force_include"]["autograd/__init__.py"] = "autograd.py"
            # Editors cannot follow the __path__ that it sets. A stub makes the folder a package to them.
            stub = Path(self.scratch.name, "__init__.pyi")
            shutil.copy(Path(self.root, "autograd", "__init__.py"), stub)
            build_data["force_include"][str(stub)] = "autograd/__init__.pyi"
