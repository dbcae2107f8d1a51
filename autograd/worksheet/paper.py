"""What a printed sheet and its key say, in any notation, and the same as a part of a LaTeX paper."""

from __future__ import annotations

import re
from collections.abc import Container
from functools import partial
from pathlib import Path
from typing import NamedTuple

from autograd._display import latex
from autograd._display.equations import ColouredTerm, EquationTerms, EquationWriter, joined, matrix_of, matrix_term
from autograd._display.files import FilePath, hash_of
from autograd._display.matrices import Matrix
from autograd._display.notation import Notation
from autograd.worksheet.content import SheetContent
from autograd.worksheet.problem import Quantity, Question, is_computed
from autograd.worksheet.questions import MatrixQuestion
from autograd.worksheet.solutions import Solution


class Section(NamedTuple):
    heading: str
    lines: EquationWriter
    columns: int  # a short line takes one of them, and a longer one takes more
    gap: float = 0  # more space between its rows, to write in, in points


def sections(sheet: SheetContent, is_key: bool, placed: Container[Quantity]) -> list[Section]:
    """The diagram goes after the second. `placed` has the quantities that are in it."""
    gap = 20 if sheet.problem.is_exam and not is_key else 0
    columns = 1 if sheet.problem.in_formulas else 3 if sheet.problem.is_exam else 4
    found = [
        Section("Formulas", sheet.figure.statement, 2 if sheet.problem.is_exam else 5),
        Section("Given", partial(given, sheet, placed), 5),
        Section("Answers" if is_key else "Find", partial(_questions, sheet, is_key, placed), columns, gap),
    ]
    steps = [solution for own in sheet.solutions() for solution in own] if is_key else []
    if len(steps) > (len(sheet.questions) if sheet.problem.in_formulas else 0):  # a formula is its own working
        found.append(Section("Working", partial(worked, steps), 1))
    return found


def given(sheet: SheetContent, placed: Container[Quantity], n: Notation) -> list[EquationTerms]:
    problem = sheet.problem
    steps = [quantity for quantity in problem.given if is_computed(quantity) and quantity not in placed]
    return sheet.figure.given(n) + [[problem.symbol(n, q), "=", n.numeral(problem.given[q])] for q in steps]


def rules(steps: list[Solution], n: Notation) -> list[EquationTerms]:
    return [line for step in steps for line in step.rule(n)]


def worked(steps: list[Solution], n: Notation) -> list[EquationTerms]:
    return [line for step in steps for line in step.worked(n)]


def answer(sheet: SheetContent, question: Question | MatrixQuestion, n: Notation) -> EquationTerms:
    if isinstance(question, MatrixQuestion):
        return [sheet.symbol(n, question), "=", matrix_term(n, question.answer)]
    if sheet.problem.in_formulas:
        return [sheet.symbol(n, question), "=", Solution(sheet.problem, question.quantity).formula(n)]
    return [sheet.symbol(n, question), "=", n.numeral(question.answer)]


def _questions(sheet: SheetContent, is_key: bool, placed: Container[Quantity], n: Notation) -> list[EquationTerms]:
    lines: list[EquationTerms] = []
    for k, question in enumerate((q for q in sheet.questions if q.entries[0].quantity not in placed), 1):
        space: str | ColouredTerm = n.blank(52 if sheet.problem.in_formulas else 10)
        if isinstance(question, MatrixQuestion):
            height, width = question.shape
            two_lines = (" ",) * width, (n.blank(min(10, 52 // width)),) * width  # as room to write
            grid = Matrix(two_lines * height, question.shape)
            space = ColouredTerm(n.matrix(grid), "", grid)
        number = [ColouredTerm(n.phrase(f"{k}."), "plain")] if sheet.problem.is_exam else []
        lines.append([*number, *(answer(sheet, question, n) if is_key else [sheet.symbol(n, question), "=", space])])
    return lines


# ---- LaTeX


def figure_beside(path: FilePath) -> Path:
    """Where a .tex file's figure goes. Its name has only characters that mean nothing to LaTeX."""
    stem = Path(path).stem
    if not re.fullmatch("[A-Za-z0-9_-]+", stem):
        stem = hash_of(ascii(stem).encode())[:8]
    return Path(path).with_name(f"{stem}-figure.pdf")


def tex(sheet: SheetContent, is_key: bool, figure: str, placed: Container[Quantity]) -> str:
    """A fragment to \\input."""
    n = latex.Latex(sheet.digits)
    parts = [r"% This needs \usepackage{amsmath,graphicx}."]
    parts.append(rf"\noindent\textbf{{{latex.text(sheet.title + (': key' if is_key else ''))}}}\par")
    parts += [rf"\noindent {latex.text(paragraph)}\par" for paragraph in ([] if is_key else sheet.task())]
    for k, section in enumerate(sections(sheet, is_key, placed)):
        if k == 2:  # the figure is found beside this file, wherever the paper is
            file = rf"\ifx\CurrentFilePath\empty\else\CurrentFilePath/\fi {figure}"
            parts.append(rf"\begin{{center}}\includegraphics[width=\linewidth]{{{file}}}\end{{center}}")
        if lines := section.lines(n):
            parts.append(rf"\medskip\noindent\textit{{{section.heading}}}\par\nopagebreak")
            parts.append(rf"{{\raggedright\lineskiplimit={6 + section.gap}pt \lineskip=\lineskiplimit")
            between = r"\\" if section.columns == 1 else r"\hskip 2.5em\relax"
            parts.append(f" {between}\n".join(_inline(line, section.columns == 1) for line in lines) + r"\par}")
    return "\n".join([*parts, ""])


def _inline(line: EquationTerms, may_break: bool) -> str:
    formula = rf"$\displaystyle {joined(line)}$"
    if matrices := list(filter(None, map(matrix_of, line))):
        is_wide = latex.printed_width(matrices[0]) > 60
        return rf"\resizebox{{\linewidth}}{{!}}{{{formula}}}" if is_wide else rf"\mbox{{{formula}}}"
    return formula if may_break or latex.printed_width(joined(line)) > 50 else rf"\mbox{{{formula}}}"
