"""A graphviz.Digraph that renders without a system Graphviz."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable
from pathlib import Path
from typing import Any

import graphviz

from autograd.drawing.render import render
from autograd.files import FilePath, write_whole

PAGE_WIDTH = 620  # points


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

    def _page_wide_svg(self) -> str:
        """An exported notebook crops a wide SVG, so shrink it towards the page's width while it stays legible."""

        def shrink(size: re.Match[str]) -> str:
            scale = max(0.55, min(1.0, PAGE_WIDTH / int(size[1])))
            return f'<svg width="{scale * int(size[1]):.0f}pt" height="{scale * int(size[2]):.0f}pt"'

        return re.sub(r'<svg width="(\d+)pt" height="(\d+)pt"', shrink, self._repr_image_svg_xml(), count=1)

    def _repr_mimebundle_(
        self, include: Container[str] | None = None, exclude: Container[str] | None = None, **_: Any
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """Both SVG and PNG, since an untrusted notebook drops SVG."""
        makers = {"image/svg+xml": self._page_wide_svg, "image/png": self._repr_image_png}
        bundle = {
            kind: make()
            for kind, make in makers.items()
            if (not include or kind in include) and kind not in (exclude or ())
        }
        if "image/png" not in bundle:
            return bundle, {}
        pixels = int.from_bytes(bundle["image/png"][16:20])  # the width, in the PNG header
        return bundle, {"image/png": {"width": round(pixels * 96 / float(self.graph_attr.get("dpi", 96)))}}
