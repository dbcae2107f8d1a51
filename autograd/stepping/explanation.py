"""Record a real sweep, and offer it in every view."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any

from autograd.analysis.nodes import node_of
from autograd.engine import Value
from autograd.output import tables
from autograd.output.files import FilePath, format_of, write_whole
from autograd.stepping import latex
from autograd.stepping.formulas import Notation
from autograd.stepping.recording import Recording, record
from autograd.stepping.steps import Path, Step, paths
from autograd.support import arguments

if TYPE_CHECKING:
    from autograd.output.images import Still
    from autograd.stepping.scene import Scene

FORMATS = ("html", "gif", "pdf", "tex", "txt")


def explain(y: Value, mode: str = "backward", wrt: Value | None = None, *, digits: int = 4) -> Explanation:
    """The sweep that finds y's gradient, one edge a step. In a notebook it shows as a player. `.grad` is untouched.

    `wrt` keeps only the steps between that node and `y`. `mode="forward"` starts from `wrt` instead of from `y`.

    >>> w, x = Value(3.0), Value(2.0)
    >>> z = w * x
    >>> print(explain(z).steps[0])
    ∂z/∂w += ∂z/∂z · ∂z/∂w      ∂z/∂w = x      0 + 1 · 2 = 2
    """
    arguments.choice("mode", mode, ["backward", "forward"])
    if mode == "forward" and wrt is None:
        raise ValueError("forward mode follows one input at a time: say which with wrt=")
    wrt = None if wrt is None else node_of("wrt", wrt)
    return Explanation(record(node_of("y", y), mode, wrt, arguments.whole("digits", digits)))


class Explanation:
    """A recorded sweep. Index it or loop over it for its steps."""

    def __init__(self, recording: Recording) -> None:
        self.recording, self.steps, self.names = recording, recording.steps, recording.names

    def __len__(self) -> int:
        return len(self.steps)

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def __getitem__(self, index: Any) -> Any:
        return self.steps[index]

    @property
    def gradient(self) -> float:
        """d(y)/d(wrt)."""
        self._wrt()
        return self.recording.gradient

    def paths(self) -> list[Path]:
        """Every route from `wrt` to the output. Their products add up to the gradient."""
        steps = self.steps if self.recording.mode == "forward" else self.steps[::-1]
        return paths(steps, self.names[self._wrt()], self.names[self.recording.root])

    def _wrt(self) -> Value:
        if self.recording.wrt is None:
            raise ValueError("this is about one input: say which with explain(y, wrt=x)")
        return self.recording.wrt

    def __repr__(self) -> str:
        r = self.recording
        notation = Notation(r.digits)
        leaves = dict.fromkeys(x for node in r.order for x in node.inputs if not x.op and x in r.names)
        given = [f"{notation.name(r.names[x]).text} = {notation.numeral(r.numbers[x])}" for x in leaves]
        steps = tables.aligned([step.said(notation) for step in r.steps], gap=6).splitlines()
        sections = {
            "Values": given + r.forward_pass(notation),
            f"{r.mode.title()} sweep, from {r.opening(notation)}": steps,
            "Result": r.results(notation),
        }
        return "\n".join("\n  ".join([title, *lines]) for title, lines in sections.items() if lines)

    def to_latex(self, document: bool = False) -> str:
        """The steps as amsmath `align*` blocks, or with `document=True` as a file that compiles on its own."""
        r = self.recording
        notation = latex.Latex(r.digits)
        body = latex.align([[line] for line in [*r.forward_pass(notation), r.opening(notation)]])
        body += latex.align([step.said(notation, rule) for step, rule in zip(r.steps, r.rules(notation))])
        body += latex.align([[line] for line in r.results(notation)])
        return latex.document(body) if document else body

    @cached_property
    def _scene(self) -> Scene:
        from autograd.stepping.scene import stage

        return stage(self.recording)

    def to_html(self) -> str:
        """The player, as a piece of HTML to put in a page. It needs no kernel and no network."""
        from autograd.stepping import player

        return player.embedded(self._scene, self._poster)

    def draw(self, step: int, path: FilePath | None = None, *, dark: bool = False) -> Still:
        """`steps[step]` as a slide. It shows itself in a notebook, and is saved to `path` (.png, .svg or .pdf)."""
        from autograd.stepping import slides

        if not isinstance(step, Integral):
            raise TypeError(f"say which step to draw first, as in draw(0, 'step.png'), got {step!r}")
        if not -len(self) <= step < len(self):
            raise IndexError(f"there is no step {step}: the {len(self)} steps are counted from 0")
        return slides.still(self._scene, self._scene.first_step + step % len(self), path, dark)

    def save(self, path: FilePath, *, dark: bool = False, progress: bool = True) -> None:
        """Write the player (.html), an animation (.gif), a page a step (.pdf), or the steps as .tex or .txt."""
        format = format_of(path, FORMATS)
        if format in ("gif", "pdf"):
            from autograd.stepping import slides

            write_whole(path, slides.show(self._scene, format, dark, progress))
        elif format == "html":
            from autograd.stepping import player

            write_whole(path, player.page(self._scene, dark).encode())
        else:
            write_whole(path, (self.to_latex(document=True) if format == "tex" else f"{self}\n").encode())

    @cached_property
    def _poster(self) -> bytes:
        from autograd.stepping import slides

        return slides.poster(self._scene)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return {"text/html": self.to_html(), "image/png": self._poster}
