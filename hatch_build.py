"""Two things that pyproject.toml cannot say: how to live beside PyPI's autograd, and where to ask for pygraphviz."""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.tags import sys_tags

# The tags of pygraphviz 2's wheels. It has none for musl, for glibc before 2.28, or for free-threaded Python.
PYGRAPHVIZ_WHEELS = r"cp310-abi3-(manylinux_2_28_(x86_64|aarch64)|macosx_11_0_(x86_64|arm64)|win_amd64)"


class ShareTheName(BuildHookInterface):
    """PyPI's autograd has the same import name. Neither install may overwrite or hide the other."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = TemporaryDirectory()
        root, scratch = Path(self.root), Path(self.scratch.name)
        (scratch / "chainrule.pth").write_text("import _chainrule\n")
        (scratch / "chainrule.start").write_text("_chainrule:install\n")  # Python 3.15 reads this instead (PEP 829)
        shutil.copy(root / "nn/_import_hook.py", scratch / "_chainrule.py")
        files = {str(scratch / name): name for name in ("chainrule.pth", "chainrule.start", "_chainrule.py")}
        if version == "editable":  # it uses the rest of the checkout as it is
            build_data["force_include_editable"] |= files
            return
        files["autograd/__init__.py"] = "autograd.py"
        # Editors cannot follow the __path__ that it sets. A stub makes the folder a package to them.
        shutil.copy(root / "autograd/__init__.py", scratch / "__init__.pyi")
        files[str(scratch / "__init__.pyi")] = "autograd/__init__.pyi"
        build_data["force_include"] |= files


class Dependencies(MetadataHookInterface):
    """Leave pygraphviz out where pip would have to compile it. A marker cannot tell which C library a Linux has."""

    def update(self, metadata: dict[str, Any]) -> None:
        metadata["dependencies"] = list(self.config["dependencies"])
        if any(re.fullmatch(PYGRAPHVIZ_WHEELS, str(tag)) for tag in sys_tags()):
            metadata["dependencies"].append(self.config["pygraphviz"])
