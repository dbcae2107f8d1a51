"""A graphviz.Digraph that renders without a system Graphviz."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import graphviz

from autograd.drawing.render import render
from autograd.output.files import FilePath, write_whole


class Picture(graphviz.Digraph):  # type: ignore[misc]
    """graphviz's `pipe`, `render` and `view` all end in the three hooks below."""

    def _pipe_lines(self, engine: str, format: str, lines: Iterable[str], **options: Any) -> bytes:
        variant = ":".join(filter(None, [format, options.get("renderer"), options.get("formatter")]))
        no_op = options.get("neato_no_op")
        return render("".join(lines), variant, f"nop{int(no_op)}" if no_op else engine)

    def _pipe_lines_string(self, engine: str, format: str, lines: Iterable[str], **options: Any) -> str:
        return self._pipe_lines(engine, format, lines, **options).decode(options["encoding"])

    def _render(self, engine: str, format: str, filepath: FilePath, **options: Any) -> str:
        target = Path(options.get("outfile") or f"{filepath}.{format}")
        if options.get("raise_if_result_exists") and target.exists():
            raise graphviz.FileExistsError(f"output file exists: {target}")
        write_whole(target, self._pipe_lines(engine, format, self, **options))
        return str(target)

    def _repr_mimebundle_(self, *_: Any, **__: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """A PNG alone. An untrusted notebook drops SVG, and exporting one to PDF would need Inkscape."""
        png = self.pipe("png")
        pixels = int.from_bytes(png[16:20])  # the width, in the PNG header
        return {"image/png": png}, {"image/png": {"width": round(pixels * 96 / float(self.graph_attr.get("dpi", 96)))}}
