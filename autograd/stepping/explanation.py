"""`explain`: record a sweep, and show it as text, LaTeX, slides or an interactive player."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from numbers import Integral
from typing import TYPE_CHECKING, Any, Literal

from autograd._core.errors import with_advice
from autograd._display import latex
from autograd._display.equations import EquationTerms, EquationWriter, as_text, joined, latex_rows
from autograd._display.files import FilePath, format_of, write_atomically
from autograd._display.matrices import aligned
from autograd._display.notation import Notation
from autograd._display.tables import under_heading
from autograd._graph.nodes import node_of
from autograd.engine import Value
from autograd.stepping import graph_scene, player
from autograd.stepping.recording import Recording, record
from autograd.stepping.scene import Scene
from autograd.stepping.steps import MAX_LISTED, MAX_PATHS, Group, Paths, Routes, Step

if TYPE_CHECKING:
    from autograd.stepping.export import Slide

FORMATS = ("html", "gif", "pdf", "tex", "txt")
NEXT_ROW = " \\\\\n& "  # in LaTeX
LOCAL_MEANING = "is the local derivative: that of one operation by one input, along that edge alone"


def explain(
    y: Value, *wrt_or_mode: Value | str | None, wrt: Value | None = None, mode: str | None = None, digits: int = 4
) -> Explanation:
    """Record how y's gradient is computed, one edge per step. A notebook shows it as a player. `.grad` is not changed.

    `explain(y, w)`, or `wrt=w`, keeps only the steps between w and y.
    `mode` is "backward" (the default) or "forward", which starts from w. Both can be given by position, in any order.

    >>> w, x = Value(3.0), Value(2.0)
    >>> z = w * x
    >>> print(explain(z).steps[0])
    ∂z/∂w += ∂z/∂z · [∂z/∂w]_local      [∂z/∂w]_local = x      0 + 1 · 2 = 2
    >>> explain(z, w).gradient
    2.0
    """
    for argument in wrt_or_mode:
        if isinstance(argument, str):
            if mode is not None:
                raise TypeError(f"explain takes one mode, got {mode!r} and {argument!r}")
            mode = argument
        elif argument is not None:
            if wrt is not None:
                raise TypeError("explain follows one input at a time, and wrt was given twice")
            wrt = argument
    if mode is None:
        mode = "backward"
    r = record(node_of("y", y), mode, None if wrt is None else node_of("wrt", wrt), digits)
    return Explanation(r, r.steps, partial(graph_scene.build_scene, r), r.values, r.results, r.routes)


class Explanation(Sequence[Any]):
    """A recorded sweep. Index it or loop over it for its steps."""

    def __init__(
        self, recording: Recording, steps: Sequence[Step | Group], make_scene: Callable[[], Scene],
        values: EquationWriter, results: EquationWriter, routes: Callable[[int], Routes], advice: Sequence[str] = (),
    ) -> None:  # fmt: skip
        """`values` and `results` write the text before and after the steps. `advice` lists ways to get fewer steps."""
        self.recording, self.names, self._make_scene = recording, recording.names, make_scene
        self._values, self._results, self._routes = values, results, routes
        self.steps: list[Any] = list(steps)
        self._is_grouped = any(isinstance(step, Group) for step in steps)
        self._advice = list(advice)
        if recording.wrt is None:
            self._advice.append("pass wrt= to explain, to follow one input")

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, index: Any) -> Any:
        return self.steps[index]

    @property
    def gradient(self) -> float:
        """The derivative of the output with respect to `wrt`."""
        self._wrt()
        return self.recording.gradient

    def paths(self) -> Paths:
        """Every route from `wrt` to the output, as a list that shows as a table. Their products add up to the gradient.

        >>> x = Value(3.0)
        >>> [path.product for path in explain(x * x, x).paths()]
        [3.0, 3.0]
        """
        if self._routes(1).counts[self._wrt()] > MAX_PATHS:
            raise ValueError(f"there are more than {MAX_PATHS:,} paths, too many to list. The steps add them all up")
        return self._routes(MAX_PATHS).paths(self._wrt())

    def _wrt(self) -> Value:
        if self.recording.wrt is None:
            raise ValueError("this needs one input to follow: choose it with explain(y, wrt=x)")
        return self.recording.wrt

    def _route_rows(self, n: Notation) -> list[list[EquationTerms]]:
        wrt = self.recording.wrt
        return [] if wrt is None else self._routes(MAX_LISTED).paths(wrt).rows(n)

    def __repr__(self) -> str:
        r, n = self.recording, Notation(self.recording.digits)
        if self._is_grouped:
            steps = [group.text(n) for group in self.steps]
        else:
            steps = aligned([list(map(joined, row)) for row in r.equations(n)], gap=6).splitlines()
            if steps:
                steps.insert(0, f"({n.local('out', 'in')} {LOCAL_MEANING})")
        sections = {
            "Values": list(map(as_text, self._values(n))),
            f"{r.mode.title()} sweep, from {joined(r.opening(n))}": steps,
            "Routes": aligned([list(map(joined, row)) for row in self._route_rows(n)]).splitlines(),
            "Result": list(map(as_text, self._results(n))),
        }
        return "\n".join(under_heading(title, lines) for title, lines in sections.items() if lines)

    def to_latex(self, document: bool = False) -> str:
        """The steps as amsmath `align*` blocks, or with `document=True` as a file that compiles on its own.

        >>> print(explain(Value(2.0) * 3).to_latex(document=True).splitlines()[0])
        \\documentclass{article}
        """
        r, n = self.recording, latex.Latex(self.recording.digits)
        opening = [[line] for line in [*self._values(n), r.opening(n)]]
        steps = [[line] for group in self.steps for line in group.equations(n)] if self._is_grouped else r.equations(n)
        if steps and not self._is_grouped:
            opening.append([[n.local("out", "in"), rf"\text{{ {LOCAL_MEANING}}}"]])
        parts = opening, steps, self._route_rows(n), [[line] for line in self._results(n)]
        body = "".join(latex.align([[NEXT_ROW.join(latex_rows(x)) for x in row] for row in rows]) for rows in parts)
        return latex.document(body) if document else body

    @property
    def scene(self) -> Scene:
        """The boxes, edges and frames that the player and the slides draw."""
        return self._unfinished_scene.finish()

    @cached_property
    def _unfinished_scene(self) -> Scene:
        with with_advice([*self._advice, "print the explanation, or save it as .txt"]):
            return self._make_scene()

    def to_html(self) -> str:
        """The player, as a piece of HTML to put in a page. It needs no kernel and no network."""
        return player.embedded(self._unfinished_scene.finish(progress=True), self._poster)

    def draw(self, step: int | Literal["routes"], path: FilePath | None = None, *, dark: bool = False) -> Slide:
        """`steps[step]`, or "routes", as a slide. It shows in a notebook, and is saved to `path` (.png, .svg, .pdf)."""
        from autograd.stepping import export

        if step == "routes":
            self._wrt()
        elif not isinstance(step, Integral):
            raise TypeError(f"say which step to draw first, as in draw(0, 'step.png'), got {step!r}")
        elif not -len(self) <= step < len(self):
            raise IndexError(f"there is no step {step}: the {len(self)} steps are counted from 0")
        scene = self._unfinished_scene
        index = scene.first_step + (len(self) if step == "routes" else step % len(self))
        slide = export.Slide(scene.finish(only=[scene.frames[index]]), index, dark)
        if path is not None:
            slide.save(path)
        return slide

    def save(self, path: FilePath, *, dark: bool = False, progress: bool = True) -> None:
        """Write the player (.html), an animation (.gif), a page a step (.pdf), or the steps as .tex or .txt."""
        format = format_of(path, FORMATS)
        if format in ("gif", "pdf"):
            from autograd.stepping import export

            advice = [*self._advice, "save it as .html or .txt"]
            export.check_slide_count(len(self), advice)  # before the layout, which can take seconds
            scene = self._unfinished_scene
            export.check_slide_count(len(scene.frames), advice)
            write_atomically(path, export.all_slides(scene.finish(only=scene.frames), format, dark, progress))
        elif format == "html":
            write_atomically(path, player.page(self._unfinished_scene.finish(progress=progress), dark).encode())
        else:
            write_atomically(path, (self.to_latex(document=True) if format == "tex" else f"{self}\n").encode())

    @cached_property
    def _poster(self) -> bytes:
        from autograd.stepping import export

        return export.poster(self.scene)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return {"text/html": self.to_html(), "image/png": self._poster}
