"""Call a student's code: keep its printing out of the report, and describe its errors."""

from __future__ import annotations

import io
import linecache
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path

from autograd._display.names import printable

STUDENT_ERRORS = (Exception, SystemExit)
CASE_FILE = "<case>"  # the file name under which our test expressions are compiled


class _Discard(io.TextIOBase):
    is_used = False

    def write(self, text: str) -> int:
        self.is_used = True
        return len(text)


@contextmanager
def quietly(remarks: list[str]) -> Iterator[None]:
    """Throw away all that is printed in the `with` block. If there was any, add a remark that says so."""
    output = _Discard()
    with redirect_stdout(output), redirect_stderr(output), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield
    if output.is_used:
        remarks.append("Your code prints as it runs. That output is left out of this report.")


def error_text(error: BaseException) -> str:
    """An error on one line, as in "KeyError: 3"."""
    return printable(f"{type(error).__name__}: {error}".removesuffix(": "))


def error_place(error: BaseException) -> str:
    """A sentence that gives the line of the student's code that raised, or "" if the error came from none."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        file = frame.f_code.co_filename
        if file != CASE_FILE and Path(file).parent != Path(__file__).parent and "site-packages" not in file:
            source = linecache.getline(file, line).strip()
            place = f" It came from line {line}, in {frame.f_code.co_name}"
            return printable(f"{place}: {source}" if source else f"{place}.")
    return ""
