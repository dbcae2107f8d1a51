"""Turn DOT text into a picture, with whichever Graphviz this machine has."""

from __future__ import annotations

import shutil
import subprocess
import sys

TIME_LIMIT = 60  # seconds

# pygraphviz runs in a process of its own. Its C libraries write Fontconfig warnings straight to stderr, and only
# there can we keep them from the user, or stop a layout that takes too long.
_BUNDLED = """
import sys, pygraphviz
graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode("utf-8"))
sys.stdout.buffer.write(graph.draw(format=sys.argv[1], prog=sys.argv[2]))
"""
_INSTALL = (
    "Install Graphviz: `apt install graphviz` (Debian, Ubuntu), `brew install graphviz` (macOS) or "
    "`winget install graphviz` (Windows). On Linux, the copy inside pygraphviz also works once it has its system "
    "libraries: `apt install libglib2.0-0 libx11-6 libxext6 libxrender1 libexpat1 fonts-dejavu-core`"
)


def render(source: str, format: str, engine: str = "dot") -> bytes:
    """Use the system's `dot` if there is one that works, and otherwise the Graphviz inside pygraphviz."""
    if format.partition(":")[0] in ("svg", "pdf"):
        # dpi is for pixels. Graphviz would scale a vector picture by it too, and some versions then crop it.
        source = source.rstrip().removesuffix("}") + "\tdpi=72\n}\n"
    routes = {"pygraphviz": [sys.executable, "-P", "-c", _BUNDLED, format, engine]}
    if dot := shutil.which("dot"):
        routes = {"dot": [dot, f"-K{engine}", f"-T{format}"], **routes}
    failures = []
    for name, command in routes.items():
        try:
            done = subprocess.run(command, input=source.encode(), capture_output=True, timeout=TIME_LIMIT)
        except subprocess.TimeoutExpired:
            raise ValueError(
                f"Graphviz found no layout in {TIME_LIMIT} s. Draw less, with collapse= or depth="
            ) from None
        if done.returncode == 0 and done.stdout:
            return done.stdout
        said = done.stderr.decode(errors="replace").strip().splitlines() or [f"exit status {done.returncode}"]
        failures.append(f"{name}: {said[-1]}")
    raise RuntimeError(f"could not render the picture as {format} ({'; '.join(failures)}). {_INSTALL}")
