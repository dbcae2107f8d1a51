"""Record a real sweep, and offer it in every view."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from numbers import Integral
from typing import TYPE_CHECKING, Any

from autograd import checks, display
from autograd.calculus import forward_sweep
from autograd.engine import Value, sweep, topological_order
from autograd.files import FilePath, format_of, write_whole
from autograd.names import unique_names
from autograd.rules import between, local_rules, node_of, recorded_numbers
from autograd.stepping import latex
from autograd.stepping.formulas import Notation
from autograd.stepping.steps import Path, Step, paths

if TYPE_CHECKING:
    from autograd.media import Still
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
    checks.choice("mode", mode, ["backward", "forward"])
    if mode == "forward" and wrt is None:
        raise ValueError("forward mode follows one input at a time: say which with wrt=")
    return Explanation(
        node_of("y", y), mode, None if wrt is None else node_of("wrt", wrt), checks.whole("digits", digits)
    )


class Explanation:
    """A recorded sweep. Index it or loop over it for its steps."""

    def __init__(self, root: Value, mode: str, wrt: Value | None, digits: int) -> None:
        self.root, self.mode, self.wrt, self.digits = root, mode, wrt, digits
        everything = topological_order(root)
        self.order = everything if wrt is None else between([wrt], root)
        self.names = unique_names(everything if wrt is None else [*everything, wrt], root)
        self.numbers = recorded_numbers(everything)
        self.anchor = wrt if wrt is not None and mode == "forward" else root

        heard: list[tuple[Value, int, float, float]] = []

        def watch(node: Value, position: int, local: float, after: float) -> None:
            heard.append((node, position, float(local), after))

        self.derivatives = (
            sweep(self.order, watch) if mode == "backward" else forward_sweep(self.order, self.anchor, watch)
        )
        self.edges = [(node, position) for node, position, _, _ in heard]
        self.steps: list[Step] = []
        totals: dict[Value, float] = {}
        for (node, i, local, after), rule in zip(heard, self._rules(Notation(digits))):
            source = node.inputs[i]
            giver, taker = (node, source) if mode == "backward" else (source, node)
            names = self.names[self.anchor], self.names[node], self.names[source]
            self.steps.append(
                Step(mode, *names, i, rule, local, self.derivatives[giver], totals.get(taker, 0.0), after)
            )
            totals[taker] = after

    def _rules(self, notation: Notation) -> Iterator[str]:
        """Each edge's local rule, found by running the Op's own partial on named nodes."""
        for node, edges in groupby(self.edges, key=lambda edge: edge[0]):
            positions = [i for _, i in edges]
            stand_ins, rules = local_rules(node, {node.inputs[i] for i in positions})
            known = {leaf: notation.name(self.names[real]) for leaf, real in stand_ins.items()}
            yield from (notation.write(rule, known).text for _, rule in rules)

    def __len__(self) -> int:
        return len(self.steps)

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def __getitem__(self, index: Any) -> Any:
        return self.steps[index]

    @property
    def gradient(self) -> float:
        """d(y)/d(wrt)."""
        return self.derivatives.get(self.root if self.mode == "forward" else self._wrt(), 0.0)

    def paths(self) -> list[Path]:
        """Every route from `wrt` to the output. Their products add up to the gradient."""
        steps = self.steps if self.mode == "forward" else self.steps[::-1]
        return paths(steps, self.names[self._wrt()], self.names[self.root])

    def _wrt(self) -> Value:
        if self.wrt is None:
            raise ValueError("this is about one input: say which with explain(y, wrt=x)")
        return self.wrt

    def opening(self, notation: Notation) -> str:
        return f"{notation.derivative(self.names[self.anchor], self.names[self.anchor])} = 1"

    def results(self, notation: Notation) -> list[str]:
        """What the sweep was for: the derivative by `wrt`, or by every leaf."""
        found = (
            {self.wrt: self.gradient}
            if self.wrt is not None
            else {x: g for x, g in self.derivatives.items() if not x.op}
        )
        return [
            f"{notation.derivative(self.names[self.root], self.names[x])} = {notation.numeral(g)}"
            for x, g in found.items()
        ]

    def definition(self, node: Value, notation: Notation, numbers: bool = False) -> str:
        """How a node was computed, from the names of its inputs or from their numbers."""
        sources = [(x, number) for x, number in zip(node.inputs, node.recorded) if x.role != "constant"]
        known = {x: notation.number(number) if numbers else notation.name(self.names[x]) for x, number in sources}
        return notation.spell(node, known).text

    def _forward_pass(self, notation: Notation) -> list[str]:
        return [
            " = ".join(
                [notation.name(self.names[x]).text, self.definition(x, notation), notation.numeral(self.numbers[x])]
            )
            for x in self.order
            if x.op
        ]

    def __repr__(self) -> str:
        notation = Notation(self.digits)
        leaves = dict.fromkeys(x for node in self.order for x in node.inputs if not x.op and x in self.names)
        given = [f"{notation.name(self.names[x]).text} = {notation.numeral(self.numbers[x])}" for x in leaves]
        steps = display.aligned([step.said(notation) for step in self.steps], gap=6).splitlines()
        sections = {
            "Values": given + self._forward_pass(notation),
            f"{self.mode.title()} sweep, from {self.opening(notation)}": steps,
            "Result": self.results(notation),
        }
        return "\n".join("\n  ".join([title, *lines]) for title, lines in sections.items() if lines)

    def to_latex(self, document: bool = False) -> str:
        """The steps as amsmath `align*` blocks, or with `document=True` as a file that compiles on its own."""
        notation = latex.Latex(self.digits)
        body = latex.align([[line] for line in [*self._forward_pass(notation), self.opening(notation)]])
        body += latex.align([step.said(notation, rule) for step, rule in zip(self.steps, self._rules(notation))])
        body += latex.align([[line] for line in self.results(notation)])
        return latex.document(body) if document else body

    @cached_property
    def _scene(self) -> Scene:
        from autograd.stepping.scene import stage

        return stage(self)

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
