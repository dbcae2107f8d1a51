import base64
import json
import re

import numpy as np

import nn
from nn.playground import controller_for
from nn.playground.controller import Controller

TABLE = "Birds\n\nid;wing;mass;age;kind\n" + "".join(
    f"{k};{10 + k % 3 * 4},{k % 7};{900 + 37 * k};{k % 5 or ''};{['gull', '<b>tern', 'swan'][k % 3]}\n"
    for k in range(30)
)


class Visitor:
    """Talks to a controller as the page does: in JSON, and with no notice unless one is expected."""

    def __init__(self, link="preset=moons", *model_and_data, kept=({}, False), **settings):
        self.saved = dict(kept[0])
        if model_and_data:
            self.controller = controller_for(*model_and_data, "", settings)
            self.ask("hello")
        else:
            self.controller = Controller()
            self.ask("open", kept[1], link=link, saved=self.saved, isNewLink=False)

    def ask(self, type, notice=False, **details):
        self.reply = json.loads(self.controller.answer(json.dumps({"type": type, **details})))
        assert ("notice" in self.reply) == notice, self.reply.get("notice")
        self.setup = self.reply.get("setup") or self.setup
        self.frame = self.reply.get("frame")
        self.saved = {key: text for key, text in (self.saved | self.reply.get("saved", {})).items() if text is not None}
        return self.reply

    def set(self, **settings):
        for name, value in settings.items():
            self.ask("set", name=name, value=str(value))
        return self

    def train(self, steps):
        assert self.controller.workspace.train(steps), self.controller.workspace.record.collapse
        self.ask("hello")
        return self

    def play(self, steps, each=5):
        """Train in frames, as Play does, until it has taken these steps or has paused."""
        for _ in range(steps // each):
            if not self.controller.workspace.train(each):
                break
        self.ask("hello")
        return self

    def seek(self, step):
        self.ask("seek", step=step)
        return self.settle()

    def settle(self):
        while self.reply["seeking"]:
            self.ask("advance", seconds=0)
        return self

    def reloaded(self, notice=True):
        """A new controller, which is given what the tab has kept."""
        return Visitor(self.reply["link"], kept=(self.saved, notice)).settle()

    @property
    def weights(self):
        return self.controller.experiment.model.parameter_vector.tolist()

    @property
    def earlier(self):
        """The id of each earlier run, by its label."""
        return {run["label"]: run["id"] for run in self.frame["timeline"]["earlier"]}

    def offer(self, text, name="t.csv", notice=False):
        content = text.encode()
        return self.ask("csv", notice, name=name, size=len(content), content=base64.b64encode(content).decode())

    def open(self, text, name="t.csv"):
        self.offer(text, name)
        return self.ask("use file")

    def control(self, name):
        return next(c for part in self.setup["controls"].values() for c in part if c["name"] == name)

    def loss(self, which="training"):
        return float(self.frame["losses"][which].split(",")[0].replace("−", "-"))

    def model(self, folder):
        (folder / "m.json").write_text(self.ask("download", True, what="model")["download"]["text"])
        return nn.load(folder / "m.json")

    def run_script(self, **names):
        exec(self.ask("download", True, what="script")["download"]["text"], names)
        return names


def unpacked(text):
    return np.frombuffer(base64.b64decode(text), np.uint8).astype(int)


def numbers_in(scene, frame):
    text = " ".join(scene["terms"][k][0] for line in scene["frames"][frame]["lines"] for k, _ in line)
    return [float(x) for x in re.findall(r"-?\d+\.?\d*(?:e[-+]\d+)?", text.replace("−", "-"))]


def percent_right(v):
    return int(re.search(r"(\d+)%", v.frame["losses"]["training"])[1])
