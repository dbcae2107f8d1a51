"""The options of chainrule-grade, and what it prints."""

from __future__ import annotations

import argparse
import os
import statistics
from collections.abc import Sequence
from pathlib import Path

from autograd._core import arguments
from autograd._display.console import CommandParser, allow_symbols
from autograd._display.files import format_of
from autograd._display.names import printable
from autograd.grading.checks.engine import required_operations
from autograd.grading.checks.scoring import ENGINE_WEIGHTS
from autograd.grading.command import marks
from autograd.grading.command.processes import Result, grade_all
from autograd.grading.command.worker import Settings
from autograd.grading.downloads import open_download

MAX_SECONDS = 86_400
REQUIRED = "+ * ** tanh|relu"


def _parser() -> CommandParser:
    parser = CommandParser(
        prog="chainrule-grade",
        description="Grade the engine and the network in each student's .py and .ipynb files.",
        epilog="This is not a security sandbox: the students' code runs with your permissions.",
    )
    add = parser.add_argument
    add("folder", help="a course system's download, or a folder or a zip with a file or a subfolder for each student")
    add("-o", "--output", default="marks.csv", metavar="FILE.csv", help="feedback goes beside it (default: marks.csv)")
    add("--require", default=REQUIRED, metavar="OPERATIONS", help=f'those that are scored (default: "{REQUIRED}")')
    add("--weights", help='how much each skill counts, such as "values=1, local rules=2, adding up=1, order=1"')
    add("--seconds", type=float, default=10, help="the time limit for each student (default: 10)")
    add("--memory", type=int, default=1000, metavar="MB", help="the memory limit for each student (default: 1000)")
    add("--jobs", type=int, default=_cores(), help="how many to grade at once (default: one for each core)")
    add("--engine", metavar="CLASS", help="the engine's name (default: Value, or else a class with + and .grad)")
    add("--network", metavar="CLASS", help="the network's name (default: MLP, or else one such as Network)")
    add("--no-progress", action="store_true", help="show no progress bar")
    return parser


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def main(argv: Sequence[str] | None = None) -> None:
    """Run the command. `argv` defaults to the arguments on the command line."""
    allow_symbols()
    parser = _parser()
    try:
        _run(parser.parse_args(argv))
    except (ValueError, OSError) as error:
        parser.error(str(error))
    except KeyboardInterrupt:
        parser.exit(130, "chainrule-grade: interrupted\n")


def _settings(options: argparse.Namespace) -> Settings:
    if not 0 < options.seconds <= MAX_SECONDS:
        raise ValueError(f"--seconds must be more than 0 and at most {MAX_SECONDS:,}, got {options.seconds:g}")
    weights = None if options.weights is None else arguments.weights(_parse_weights(options.weights), ENGINE_WEIGHTS)
    memory, require = arguments.whole("--memory", options.memory), required_operations(options.require)
    if not require:
        raise ValueError(f'--require needs some operations, such as "{REQUIRED}"')
    return Settings(options.seconds, memory, require, weights, options.engine, options.network)


def _parse_weights(text: str) -> dict[str, float]:
    try:
        return {skill.strip(): float(x) for skill, x in (pair.split("=") for pair in text.split(","))}
    except ValueError:
        raise ValueError(f'--weights must look like "values=1, local rules=2", got {text!r}') from None


def _run(options: argparse.Namespace) -> None:
    settings, jobs = _settings(options), arguments.whole("--jobs", options.jobs)
    format_of(options.output, ["csv"])
    output, source = Path(options.output).expanduser(), Path(options.folder).expanduser().resolve()
    feedback = marks.feedback_folder(output)
    with open_download(options.folder) as submissions:
        ours = [output.resolve(), feedback.resolve()]  # from an earlier run, if they were written into the same folder
        submissions = [x for x in submissions if source / x.files[0].parts[0] not in ours]
        if not submissions:
            raise ValueError(f"there is nothing to grade in {options.folder!r}")
        marks.open_outputs(output, submissions)
        scored = ", ".join(" or ".join(choices) for choices in settings.require)
        print(f"scoring {scored}. Other operations get feedback, and cost nothing (see --require)", flush=True)
        results = grade_all(submissions, settings, jobs, not options.no_progress)
    marks.save(results, output)
    _print_summary(results)
    print(f"wrote {output}, and feedback in {feedback}")


def _print_summary(results: list[Result]) -> None:
    scores = []
    for result in results:
        if engine := result.best.get("engine"):
            scores.append(engine["score"])
        else:
            notes = "; ".join(map(printable, result.notes))
            print(f"not graded: {printable(result.submission.student)}: {notes}")
    median = f", with a median score of {statistics.median(scores):.2f}" if scores else ""
    print(f"graded {len(scores)} of {len(results)} submissions{median}")
