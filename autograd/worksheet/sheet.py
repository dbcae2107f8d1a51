"""The Worksheet: its questions, its marking, and its views."""

from __future__ import annotations

import warnings
from functools import cached_property
from pathlib import Path
from typing import Any

from autograd._display.equations import as_text
from autograd._display.files import FilePath, format_of, write_atomically
from autograd._display.notation import UnicodeNotation
from autograd._display.tables import under_heading
from autograd.worksheet import page, paper
from autograd.worksheet.content import SheetContent
from autograd.worksheet.marks import Marks


class WorksheetWarning(UserWarning):
    """A sheet's numbers make every gradient 0, or put a function at a kink, where it has no one slope."""


class Worksheet(SheetContent):
    """Numbers for a student to work out by hand. In a notebook it shows as a player in which to type them.

    >>> from autograd.engine import Value
    >>> from autograd.worksheet import worksheet
    >>> w, x = Value(3), Value(2)
    >>> y = w * x
    >>> marks = worksheet(y).check({"y": 6, "dy/dw": 3})
    >>> marks["y"].verdict, marks["∂y/∂w"].slips, marks["∂y/∂x"].verdict
    ('right', ('wrong operand',), 'blank')
    """

    def check(self, answers: Any) -> Marks:
        """Mark a dict of answers by name. Both may be typed as on a keyboard: {"dL/dw": "2*(0.54 - 1)"}."""
        return self.checker.check(answers)

    def save(self, path: FilePath, key: FilePath | None = None) -> None:
        """Write a page that checks each answer (.html), a sheet to print (.pdf), or a part of a LaTeX paper (.tex).

        `key` is a .pdf or a .tex of the answers. Beside q.tex goes its figure, q-figure.pdf.
        """
        wanted = [(path, format_of(path, ["html", "pdf", "tex"]), False)]
        if key is not None:
            wanted.append((key, format_of(key, ["pdf", "tex"]), True))
            if Path(key).expanduser().resolve() == Path(path).expanduser().resolve():
                raise ValueError("the sheet and its key need different files")
        files: dict[FilePath, bytes] = {}
        for file, format, is_key in wanted:
            files |= (
                {file: page.practice_page(self).encode()} if format == "html" else self._paper(file, format, is_key)
            )
        for file, content in files.items():
            write_atomically(file, content)

    def _paper(self, path: FilePath, format: str, is_key: bool) -> dict[FilePath, bytes]:
        from autograd.worksheet import printing

        if format == "pdf":
            return {path: printing.pdf(printing.pages_of(self, is_key))}
        figure, (picture, placed) = paper.figure_beside(path), printing.figure_pdf(self, is_key)
        return {figure: picture, path: paper.tex(self, is_key, figure.name, placed).encode()}

    def to_html(self) -> str:
        """The page, as a piece of HTML to put in another. It needs no kernel and no network."""
        return page.embedded(self, self._poster)

    @cached_property
    def _poster(self) -> bytes:
        from autograd.worksheet import printing

        return printing.poster(self)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return {"text/html": self.to_html(), "image/png": self._poster}

    def __repr__(self) -> str:
        n = UnicodeNotation(self.digits)
        sections = {"Formulas": self.figure.statement(n), "Given": paper.given(self, (), n)}
        sections["Find"] = [[", ".join(question.name for question in self.questions)]]
        body = [under_heading(name, map(as_text, lines)) for name, lines in sections.items() if lines]
        return "\n".join([self.title, *self.task(), *body])


def checked_and_saved(sheet: Worksheet, path: FilePath | None, key: FilePath | None) -> Worksheet:
    """The last step of both `worksheet` functions."""
    if key is not None and path is None:
        raise ValueError("a key goes with a sheet: give the sheet's path too")
    if sheet.flaw:
        warnings.warn(f"{sheet.flaw}. Choose other numbers", WorksheetWarning, stacklevel=3)
    if path is not None:
        sheet.save(path, key)
    return sheet
