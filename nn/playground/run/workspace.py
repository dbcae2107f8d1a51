"""The settings, the file and the runs of one page, and what each change does to them."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

from nn.playground.data import sources
from nn.playground.data.csv_upload import Upload
from nn.playground.data.sources import Source
from nn.playground.run import compatibility
from nn.playground.run.experiment import Experiment
from nn.playground.run.preprocessing import PreparedData
from nn.playground.run.record import Record, has_data_of, is_start_of
from nn.playground.run.user_model import UserModel
from nn.playground.settings import links
from nn.playground.settings.presets import FOR_A_TABLE, KEPT_WITH_PRESET
from nn.playground.settings.schema import EDITABLE_SETTINGS, FILE_SETTINGS, VIEW_SETTINGS, Settings

SECONDS_PER_FRAME = 0.012  # the most time to train in one frame, so that the controls answer quickly
SECONDS_PER_SEEK = 0.04  # the same, on the way to a moment of the timeline
MAX_EARLIER_RUNS = 10
MAX_SIZE = 4_000_000  # characters, for the earlier runs and all the files. A browser keeps about 5 million for a tab


class Workspace:
    """`earlier` holds the runs before this one, oldest first.

    `on_start` is called with each new experiment before anything is stored, and may refuse it by raising.
    """

    experiment: Experiment
    chosen: Settings

    def __init__(
        self, user_model: UserModel | None, settings: Settings, on_start: Callable[[Experiment], None]
    ) -> None:
        self.user_model, self.on_start = user_model, on_start
        self.upload: Upload | None = None
        self.earlier: list[Record] = []
        self.dropped: list[Record] = []  # runs for which there was no room, until the user has been told
        self.playing, self._steps_due = False, 0.0
        self.goal: int | None = None  # the step that the user has asked for, until it is reached
        self._open(Record(settings))

    @property
    def settings(self) -> Settings:
        """The `chosen` settings, with the rate and the penalties of the moment that is shown."""
        return replace(self.chosen, **self.record.values_at(self.experiment.steps))

    @property
    def record(self) -> Record:
        return self.experiment.record

    @property
    def uploads(self) -> set[Upload]:
        return {upload for upload in [self.upload, *(run.upload for run in self.earlier)] if upload}

    @property
    def user_settings(self) -> Settings | None:
        return self.user_model.settings if self.user_model else None

    # ---- Changes that may start a new run

    def start(self, settings: Settings, upload: Upload | None = None, keep_old: bool = True) -> None:
        old, upload = self.record, upload or self.upload
        self._open(Record(settings, upload if settings.data == "csv" else None))
        if keep_old:
            self._keep(old)

    def open_link(self, link: str) -> list[str]:
        """Start the run of a link, with this page's drawing and file. Returns the errors in the link."""
        settings, errors = links.read(link, self.user_settings, has_file=self.upload is not None)
        self.start(settings.taking([*FILE_SETTINGS, *settings.for_other_data], self.settings))
        return errors

    def start_comparison(self) -> None:
        """Start the run that the preset asks the user to compare it with."""
        self.start(links.compared(self.settings.preset).taking([*KEPT_WITH_PRESET, *VIEW_SETTINGS], self.settings))

    def open_file(self, settings: Settings, upload: Upload) -> None:
        """Start with settings that suit a table. Hidden controls stay as they are, and so do the user's own layers."""
        kept = list(settings.hide)
        if settings.layers != links.preset(settings.preset).layers:
            kept.append("layers")
        suited = {name: text for name, text in FOR_A_TABLE.items() if name not in kept}
        self.change_data(settings.with_changes(suited | {"scaling": "standard"}), upload)

    def change_data(self, settings: Settings, upload: Upload | None) -> None:
        new = self._source(settings, upload)
        self.start(compatibility.after_change_of_data(settings, self.experiment.prepared.source, new), upload)

    def set(self, name: str, text: str) -> None:
        settings = self.settings.with_changes({name: text})
        if name == "preset" and (preset := links.preset(text, self.user_settings)).preset:
            self.start(preset.taking(KEPT_WITH_PRESET, settings))
            self.playing = False
        elif name in VIEW_SETTINGS:
            self.chosen = settings
        elif name in EDITABLE_SETTINGS:
            self.edit(name, getattr(settings, name))
        elif name == "data":
            self.change_data(replace(settings, scaling="standard" if text == "csv" else "none"), self.upload)
        elif name in FILE_SETTINGS and settings.data == "csv" and self.upload:
            self.change_data(self.upload.with_choice(self.settings, name, text), self.upload)
        elif name == "loss" and settings.init != "own":
            self.start(replace(settings, output=compatibility.outputs(text)[0]))
        elif settings != self.settings:
            self.start(settings)

    def bring_back(self, run_id: str) -> None:
        """Swap the current run with an earlier one."""
        old, wanted = self.record, next((run for run in self.earlier if run.id == run_id), None)
        if wanted is None:
            raise ValueError("that run is not kept any more")
        view_settings = [name for name in VIEW_SETTINGS if name != "preset"]
        self._open(wanted, wanted.settings.taking([*view_settings, *wanted.settings.for_other_data], self.settings))
        self.earlier.remove(wanted)
        self._keep(old)

    def restore(self, settings: Settings, upload: Upload | None, runs: list[Record]) -> None:
        self._open(runs[-1], settings)
        self.upload, self.earlier = upload, runs[:-1]
        for run in self.earlier:  # an earlier release kept them
            run.drop_unused_edits()

    # ---- Changes within a run

    def play(self) -> None:
        self.playing, self._steps_due = True, 1.0

    def advance(self, seconds: float) -> None:
        """Train for as many steps as the chosen speed asks for in `seconds`, or as many as fit in one frame."""
        if self.goal is not None:
            self.seek(self.goal)
        elif self.playing:
            steps, self._steps_due = divmod(self._steps_due + self.settings.speed * min(max(0, seconds), 0.5), 1)
            if steps:
                self.playing = self.train(int(steps), SECONDS_PER_FRAME)

    def seek(self, goal: int) -> None:
        """In a long run, a moment may be far from any checkpoint. Getting there then takes several frames."""
        self.goal = None
        if goal <= self.record.end:
            self.experiment.move_towards(goal, SECONDS_PER_SEEK)
        elif not self.train(goal - self.experiment.steps, SECONDS_PER_SEEK):  # the last steps were not saved
            return
        if self.experiment.steps != goal:
            self.goal = goal

    def train(self, steps: int, seconds: float = math.inf) -> bool:
        """Go on from the moment that is shown, without any later edits. Returns False if training has broken."""
        record, now = self.record, self.experiment.steps
        if record.edits and record.edits[-1].step > now:
            self._keep(self.experiment.branch())
        elif now < record.end:  # the steps ahead are in the record already, and so is a collapse among them
            broken_at = record.collapse.step if record.collapse and record.collapse.step > now else record.end + 1
            self.experiment.move_towards(min(now + steps, broken_at, record.end), seconds)
            return self.experiment.steps < broken_at
        return self.experiment.advance(steps, seconds)

    def edit(self, target: str | int, value: float) -> bool:
        """Set the rate, a penalty or a parameter at the moment that is shown. Returns False if that breaks training."""
        if self.experiment.steps < self.record.end:
            self._keep(self.experiment.branch())
        return self.experiment.edit(target, value)

    def undo_collapse(self) -> None:
        """Go back to just before the change that broke training."""
        if collapse := self.record.collapse:
            self.experiment.move_towards(collapse.good_step)
            self._keep(self.experiment.branch(without=collapse.causes))

    # ---- Helpers

    def _keep(self, old: Record) -> None:
        """Add a run to the earlier ones. While there are too many, the one with the fewest steps goes."""
        old.drop_unused_edits()
        runs = [run for run in self.earlier if not is_start_of(run, old)]
        if not any(is_start_of(old, run) for run in runs):
            runs.append(old)
        self.earlier = [run for run in runs if not (run.is_empty and has_data_of(self.record, run))]
        while len(self.earlier) > 1 and (len(self.earlier) > MAX_EARLIER_RUNS or self._size() > MAX_SIZE):
            shortest = min(self.earlier[:-1], key=lambda run: run.end)  # the latest stays, since it is the undo
            self.earlier.remove(shortest)
            only_undoes_erasing = shortest.is_empty and set(self.settings.points) < set(shortest.settings.points)
            if shortest.settings.data != "drawn" or not only_undoes_erasing:
                self.dropped.append(shortest)

    def _size(self) -> int:
        return sum(run.size for run in self.earlier) + sum(len(upload.packed) for upload in self.uploads)

    def _source(self, settings: Settings, upload: Upload | None) -> Source:
        if settings.data == "csv" and upload:
            return upload.source(settings)
        if settings.data == "own" and self.user_model:
            return self.user_model.source
        if settings.data in ("csv", "own"):
            raise ValueError("there is no such data yet: open a CSV file first")
        return sources.generated_or_drawn(settings)

    def _open(self, record: Record, settings: Settings | None = None) -> None:
        """Show the end of a record. Nothing is stored until every step that can fail has passed."""
        source = self._source(record.settings, record.upload)
        record.settings = compatibility.adjusted_to_data(record.settings, source)
        own = self.user_model if record.settings.init == "own" else None
        initial_model = own.model if own and own.has_shape_of(record.settings) else None
        if record.settings.init == "own" and not initial_model:
            record.settings = replace(record.settings, init="scaled")
        experiment = Experiment(PreparedData(source, record.settings), record, initial_model)
        self.on_start(experiment)
        self.experiment, self.chosen = experiment, settings or record.settings
        self.upload = record.upload or self.upload
