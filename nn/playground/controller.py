"""The playground's logic. It takes a message from the page and returns a reply. Every host uses the same one."""

from __future__ import annotations

import base64
import json
import random
from dataclasses import replace
from typing import Any

from nn import storage
from nn.playground.data import sources
from nn.playground.data.csv_upload import Upload
from nn.playground.run import saving
from nn.playground.run.collapse import NAMES
from nn.playground.run.experiment import Experiment
from nn.playground.run.record import Record
from nn.playground.run.script import script_for
from nn.playground.run.user_model import UserModel
from nn.playground.run.workspace import Workspace
from nn.playground.settings import links
from nn.playground.settings.presets import FIRST_PRESET, PRESETS
from nn.playground.settings.schema import FILE_SETTINGS, LABELS, MAX_BYTES, Settings, read_weight
from nn.playground.views import controls, dialogs, formula, heatmaps
from nn.playground.views.timeline import Timeline, labels_for
from nn.playground.views.training_view import TrainingView

Reply = dict[str, Any]


class Controller:
    """Holds the state of one page, and answers its messages.

    A reply has `frame` or `formula`, and may have `setup`, `closeup`, `worksheet`, `preview`, `download`, `saved` and
    `notice`. A message that is not valid gets a notice and `refused`, and changes nothing. While a reply has
    `playing` or `seeking`, the page keeps sending "advance".
    """

    view: TrainingView

    def __init__(self, user_model: UserModel | None = None, settings: Settings | None = None) -> None:
        self.row, self.weight = 0, 0  # the indices of the selected data point and parameter
        self.version = 0  # goes up whenever the page needs a new `setup`
        self.timeline = Timeline()
        self.saver: saving.Saver | None = None  # in a notebook there is none, since the kernel outlives the page
        self._offered: tuple[Upload, Settings] | None = None  # a file whose columns are not confirmed yet
        self._before_stroke: Record | None = None
        self.workspace = Workspace(user_model, settings or links.preset(FIRST_PRESET), self._on_start)

    @property
    def settings(self) -> Settings:
        return self.workspace.settings

    @property
    def experiment(self) -> Experiment:
        return self.workspace.experiment

    def handle(self, message: Any) -> Reply:
        workspace, version, settings = self.workspace, self.version, self.settings
        kind = message.get("type") if isinstance(message, dict) else None
        try:
            reply = self._dispatch(kind, message)
        except (ValueError, ArithmeticError) as error:
            self.version += 1  # so that the page puts the control back to its old value
            text = str(error)
            reply = {"notice": f"{text[:1].upper()}{text[1:].removesuffix('.')}.", "refused": True}
        if workspace.dropped:
            labels, workspace.dropped = labels_for(workspace.dropped, workspace.record, with_steps=True), []
            gone = f"To make room, the shortest of the earlier runs had to go: {'; '.join(labels)}."
            reply["notice"] = f"{reply.get('notice', '')} {gone}".strip()
        if self.settings.worksheet == "open" and workspace.goal is None:
            reply |= self._worksheet()
        if replace(settings, formula=self.settings.formula, values=self.settings.values) != self.settings:
            self.version += 1
        if self.version != version:
            reply["setup"] = self._setup()
        if self.settings.tab == "formula" or self.settings.has_no_points:
            workspace.playing = False
        if self.settings.tab == "formula":
            reply["formula"] = formula.view_for(self.settings)
        else:
            reply["frame"] = self._frame()
        playing, goal = workspace.playing, workspace.goal
        if self.saver:
            is_busy = (playing or goal is not None) and kind == "advance"
            step, picked = self.experiment.steps if goal is None else goal, {"row": self.row, "weight": self.weight}
            reply["saved"] = self.saver.changes(workspace, step, picked, is_busy)
        link = links.write(self.settings, workspace.user_settings)
        return reply | {"version": self.version, "playing": playing, "seeking": goal is not None, "link": link}

    def answer(self, text: str | bytes) -> str:
        """The same as `handle`, with the message and the reply as JSON text."""
        try:
            message = json.loads(text)
        except (ValueError, RecursionError):
            message = None
        return json.dumps(self.handle(message), separators=(",", ":"), allow_nan=False)

    def _dispatch(self, kind: Any, message: Any) -> Reply:
        workspace, experiment = self.workspace, self.experiment
        if kind not in ("advance", "hello", "seek", "play", "pick"):
            workspace.goal = None  # anything else acts on the moment that is shown
        if kind in ("open", "link", "csv", "reset", "bring back", "go back", "seek", "step", "explain", "download"):
            workspace.playing = False
        match message:
            case {"type": "play" | "step" | "edit" | "explain" | "download"} if self.settings.has_no_points:
                raise ValueError(dialogs.NO_POINTS)
            case {"type": "advance", "seconds": int() | float() as seconds}:
                workspace.advance(seconds)
            case {"type": "hello"}:
                return {"setup": self._setup()}
            case {"type": "open", "link": str(link), "saved": dict(saved), "isNewLink": bool(is_new_link)}:
                return self._open_page(link, saved, is_new_link)
            case {"type": "link", "link": str(link)}:
                return self._open_link(link)
            case {"type": "play", "playing": True}:
                workspace.play()
            case {"type": "play", "playing": False}:
                workspace.playing = False
            case {"type": "step"}:
                workspace.train(1)
            case {"type": "seek", "step": int(step)}:
                workspace.seek(min(max(step, 0), workspace.record.end))
            case {"type": "reset"}:
                return self._reset()
            case {"type": "bring back", "run": str(run)}:
                workspace.bring_back(run)
            case {"type": "compare"} if self.settings.preset in PRESETS:
                workspace.start_comparison()
                workspace.play()
            case {"type": "go back"}:
                workspace.undo_collapse()
            case {"type": "dismiss"}:
                workspace.record.collapse = None
            case {"type": "set", "name": str(name), "value": str(text)}:
                workspace.set(name, text)
            case {"type": "csv" | "column" | "use file" | "cancel file"}:
                return self._answer_about_file(message)
            case {"type": "draw", "brush": str(brush), "stroke": list(stroke)} if all(map(_is_position, stroke)):
                self._draw(brush, stroke, continues=bool(message.get("continues")))
            case {"type": "pick", "at": at} if _is_position(at):
                self.row = int(((self.view.places - at) ** 2).sum(axis=1).argmin())
            case {"type": "pick", "row": int() | float() as row}:
                if row not in range(len(experiment.prepared.X)):
                    raise ValueError(f"the points are numbered from 0 to {len(experiment.prepared.X) - 1:,}")
                self.row = int(row)
            case {"type": "pick", "weight": int(k)} if 0 <= k < len(experiment.parameters):
                self.weight = k
            case {"type": "edit", "value": str(text)}:
                if not workspace.edit(self.weight, read_weight(text)):
                    workspace.playing = False
            case {"type": "explain", "by": str(by), "mode": str(mode)}:
                return {"closeup": dialogs.explanation_for(experiment, self.row, self.weight, by, mode)}
            case {"type": "input", "name": str(name), "value": str(text)}:
                workspace.chosen = formula.with_values(self.settings, {name: read_weight(text)})
            case {"type": "new numbers"}:
                workspace.chosen = dialogs.with_new_numbers(self.settings, random.Random())
            case {"type": "download", "what": "model" | "script" as what}:
                return self._download(what)
            case _:
                raise ValueError("the playground did not understand a message from its page")
        return {}

    def _on_start(self, experiment: Experiment) -> None:
        view = TrainingView(experiment)
        view.frame("weights", 0, 0)  # raises here if the numbers overflow
        self.view, self.version = view, self.version + 1
        if self.row not in experiment.prepared.training:
            self.row = int(experiment.prepared.training[0])
        self.weight = min(self.weight, len(experiment.parameters) - 1)

    # ---- Links, files and drawings

    def _open_page(self, link: str, saved: dict[str, str], is_new_link: bool) -> Reply:
        """The page has loaded or reconnected. Bring back what its tab has kept, and then open any new link."""
        self.saver = saving.Saver(list(saved))
        if not saved:
            return self._open_link(link)
        try:
            step, row, weight = saving.restore(self.workspace, saved)
        except ValueError as error:
            return self._open_link(link) | {"notice": f"The run that this tab had kept cannot be used: {error}."}
        if is_new_link:
            return self._open_link(link)
        self.row = min(row, len(self.experiment.prepared.X) - 1)
        self.weight = min(weight, len(self.experiment.parameters) - 1)
        self.workspace.seek(step)
        if not step or self.workspace.record.collapse:
            return {}
        return {"notice": f"Your run is back, paused at step {step:,}."}

    def _open_link(self, link: str) -> Reply:
        errors = self.workspace.open_link(link)
        return {"notice": f"Part of this link was left out: {'; '.join(errors[:3])}."} if errors else {}

    def _reset(self) -> Reply:
        """Start again with the settings that are shown, except for any that has broken this run."""
        values = self.workspace.record.values_before_collapse(self.experiment.steps)
        self.workspace.start(replace(self.settings, **values))
        undone = " and ".join(f"{NAMES[name]} back to {value:g}" for name, value in values.items())
        return {"notice": f"Reset has also put {undone}, as before training broke."} if values else {}

    def _answer_about_file(self, message: Any) -> Reply:
        """A file is shown first, and is used only when the user has confirmed its columns."""
        match message, self._offered:
            case {"type": "csv", "name": str(name), "size": int(size), "content": str(content)}, _:
                data = base64.b64decode(content)
                if max(size, len(data)) > MAX_BYTES:
                    raise ValueError(f"the file has {max(size, len(data)):,} bytes, and the limit is {MAX_BYTES:,}")
                upload = Upload(name, data)
                self._offered = upload, upload.first_choice(self.settings)
            case {"type": "column", "name": "header" | "totals" as name, "value": str(text)}, (upload, choices):
                try:
                    if name == "header":
                        changed = upload.with_header(text)
                        self._offered = changed, changed.first_choice(self.settings)
                    else:
                        self._offered = upload.with_totals(text), choices
                except ValueError as error:  # the dialog says so, since it hides the page's notice
                    return {"preview": dialogs.preview_of(upload, choices, f"That cannot be the {name}: {error}.")}
            case {"type": "column", "name": str(name), "value": str(text)}, (upload, choices) if name in FILE_SETTINGS:
                self._offered = upload, upload.with_choice(choices, name, text)
            case {"type": "use file"}, (upload, choices):
                self.workspace.open_file(choices, upload)
                self._offered = None
            case {"type": "cancel file"}, _:
                self._offered = None
            case _:
                raise ValueError("open the file again")
        return {"preview": dialogs.preview_of(*self._offered)} if self._offered else {}

    def _draw(self, brush: str, stroke: list[Any], continues: bool) -> None:
        """One stroke may come in many messages. Only the run from before it is worth keeping."""
        workspace = self.workspace
        if not continues:
            self._before_stroke = workspace.record
        points = sources.after_stroke(self.settings.points, brush, stroke)
        if points != self.settings.points:
            workspace.start(replace(self.settings, points=points), keep_old=workspace.record is self._before_stroke)

    def _download(self, what: str) -> Reply:
        experiment = self.experiment
        notice = f"This {what} is for step {experiment.steps:,}."
        if what == "script":
            name, text = f"experiment-step-{experiment.steps}.py", script_for(experiment)
            if upload := experiment.record.upload:
                notice += f" Run it in the folder that has {upload.name}."
        else:
            name, text = f"model-step-{experiment.steps}.json", storage.as_text(experiment.export_model())
            notice += f" {experiment.prepared.about_model()}"
        return {"download": {"name": name, "text": text}, "notice": notice}

    # ---- Replies

    def _worksheet(self) -> Reply:
        self.workspace.playing = False
        try:
            return {"worksheet": dialogs.page_for(self.settings, self.experiment, self.row, self.weight)}
        except (ValueError, ArithmeticError) as error:
            self.workspace.set("worksheet", "closed")
            return {"notice": f"This cannot be a worksheet: {str(error).removesuffix('.')}."}

    def _setup(self) -> Reply:
        """The parts of the page that change only with the settings."""
        workspace, settings, source = self.workspace, self.settings, self.experiment.prepared.source
        return {
            "version": self.version,
            "note": self.view.note(),
            "tab": settings.tab,
            "canDraw": settings.data == "drawn" and "data" not in settings.hide,
            "hide": controls.control("hide", "Controls to hide", "checks", settings.hide, LABELS),
            "controls": controls.controls(settings, source, workspace.upload, workspace.user_model),
            "layers": controls.layer_controls(settings),
            "pictures": self.view.setup(),
            "palettes": heatmaps.palettes(),
            "mostBytes": MAX_BYTES,
        }

    def _frame(self) -> Reply:
        """The parts of the page that change with each training step."""
        record, warning = self.workspace.record, None
        if record.collapse and record.collapse.step <= self.experiment.steps:
            warning = {"text": record.collapse.text, "button": f"Go back to step {record.collapse.good_step:,}"}
        return self.view.frame(self.settings.edges, self.row, self.weight) | {
            "timeline": self.timeline.frame(record, self.workspace.earlier, self.experiment.point),
            "hint": controls.hint_for(self.settings, record, self.workspace.earlier),
            "warning": warning,
        }


def _is_position(at: Any) -> bool:
    return isinstance(at, list) and len(at) == 2 and all(isinstance(x, int | float) and abs(x) < 100 for x in at)
