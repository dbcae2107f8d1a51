import csv
import json
import multiprocessing
import re
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import autograd.engine
from autograd.grading.command import processes
from autograd.grading.command.main import main
from tests.autograd.grading.test_check_network import NETWORK
from tests.autograd.grading.test_class_files import zipped
from tests.autograd.grading.test_messages import CLOSURES as RIGHT

WRONG = RIGHT.replace("grad += local", "grad = local")
TRAINING = "epochs = 0\nwhile True:\n    epochs += 1\n"


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]})


def in_sweep(line):
    return RIGHT.replace("        order = []\n", f"        {line}\n        order = []\n")


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def grade(folder, source, *options):
    main([str(folder / source), "-o", str(folder / "marks.csv"), *options])
    with open(folder / "marks.csv", encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


WITHOUT_SWEEP, SWEEP = RIGHT.split("    def backward")
START, TANH, END = re.fullmatch(r"(.*)    (def tanh.*?)(    __radd__.*)", RIGHT, re.DOTALL).groups()
NO_TANH, TANH = START + END, TANH.replace("\n    ", "\n")
USE = "inputs = list(map(Value, [1.0]))\nwhile True:\n    for p in inputs: p.data -= 0.1 * p.grad\n"
ADD = "def add_to(cls):\n    return lambda f: setattr(cls, f.__name__, f)\n"
FULL_MARKS = {
    "tuple.py": f"{NO_TANH}{TANH}Value.tanh, Value.other = tanh, tanh\n{USE}",
    "decorator.py": f"{NO_TANH}def method(f): setattr(Value, f.__name__, f)\n@method\n{TANH}{USE}",
    "factory.py": f"{NO_TANH}{ADD}@add_to(Value)\n{TANH}",
    "called.py": f"{NO_TANH}{TANH}def install(cls): cls.tanh = tanh\ndef setup(): install(Value)\nsetup()\n{USE}",
    "under if.py": f"{NO_TANH}{TANH}if not hasattr(Value, 'tanh'):\n    Value.tanh = tanh\n",
    "loop.py": f"{NO_TANH}{TANH}for f in [tanh]:\n    setattr(Value, f.__name__, f)\nf = input()\n",
    "alias.py": f"{NO_TANH}{TANH}V = Value\nV.tanh = tanh\n",
    "by type.py": f"{NO_TANH}{TANH}a = Value(1.0)\ntype(a).tanh = tanh\n",
    "classmethod.py": f"{NO_TANH}    @classmethod\n    def learn(cls, f): cls.tanh = f\n{TANH}Value.learn(tanh)\n",
    "table.py": f"R = {{}}\ndef rule(f): R[0] = f\n{NO_TANH}    def tanh(s): return R[0](s)\n@rule\n{TANH}",
    "guarded.py": "if True:" + RIGHT.replace("\n", "\n    "),
    "in main.py": f"{RIGHT}def main():\n    x = Value(1.0)\n    x.label = input()\nif __name__ == '__main__': main()\n",
    "shell.ipynb": notebook("import math\ngpu = !nvidia-smi\n!pip install a \\\n  b", RIGHT.replace("import math", "")),
    "fallback.ipynb": notebook(
        "try: import absent as math\nexcept ImportError:\n    !pip install a\n    import math",
        RIGHT.replace("import math", ""),
    ),
    "timed in main.ipynb": notebook(NO_TANH, TANH, "if __name__ == '__main__':\n    %time Value.tanh = tanh"),
    "exported.py": f"get_ipython().run_cell_magic('time', '', {NO_TANH!r})\n{TANH}Value.tanh = tanh\n",
    "disabled.ipynb": notebook(RIGHT, "%%script false --no-raise-error\n" + WRONG),
    "function.py": f"{WITHOUT_SWEEP}    def _backward(self): self.rule()\nif True:\n    pass\ndef backprop"
    + SWEEP.replace("\n    ", "\n"),
    "plain.py": RIGHT,
    "windows.py": b"\xef\xbb\xbf" + RIGHT.replace("\n", "\r\n").encode(),
    "script.py": f"!pip install torch\nimport sys, absent\n{RIGHT}\nname = input()\nsys.exit()\n{TRAINING}",
    "redefined.ipynb": notebook("%matplotlib inline\nimport absent", WRONG, "def (", TRAINING, "%%time\n" + RIGHT),
    "compared.ipynb": notebook(RIGHT, "from micrograd.engine import Value"),
    "patched.ipynb": notebook(WITHOUT_SWEEP, "if True:\n    def sweep" + SWEEP, "Value.backward = sweep"),
    "extended.ipynb": notebook(WITHOUT_SWEEP, "class Value(Value):\n    pass", RIGHT, "class Other(Value): pass"),
    "draws.py": "from absent import Digraph\n" + RIGHT + "    def draw(self): return Digraph()\n",
    "star.py": RIGHT.replace("import math", "from math import *").replace("math.", ""),
    "renamed.py": RIGHT.replace("Value", "Scalar"),
    "drafts/a.py": WRONG,
    "drafts/b.py": RIGHT,
}
WITH_NETWORK = {
    "ops/engine.py": NO_TANH,
    "ops/ops.py": f"import math\nimport engine as e\n{TANH}e.Value.tanh = tanh\n",
    "ops/nn.py": "from engine import Value\nimport ops\n" + NETWORK,
    "written.ipynb": notebook("%%writefile engine.py\n" + RIGHT, "%run engine.py", NETWORK),
    "one.ipynb": notebook(WRONG, NETWORK, RIGHT, "import torch.nn as nn\nclass MLP(nn.Module): pass", TRAINING),
    "flat/engine.py": RIGHT + TRAINING,
    "flat/nn.py": "from micrograd.engine import Value\n" + NETWORK,
    "package/grad/__init__.py": "from .engine import Value",
    "package/grad/engine.py": RIGHT,
    "package/main.py": "from grad import Value\n" + NETWORK,
    "module/engine.py": RIGHT,
    "module/nn.py": "import engine\n" + NETWORK.replace("Value", "engine.Value"),
    "starred/engine.py": RIGHT,
    "starred/nn.ipynb": notebook("from engine import *", NETWORK),
    "own.zip": zipped({"work/engine.py": RIGHT + NETWORK}),
}
WRAPPER = """
from {} import Value as Inner
class Value:
    def __init__(self, x): self.inner = x if isinstance(x, Inner) else Inner(x)
    data, grad = property(lambda self: self.inner.data), property(lambda self: self.inner.grad)
    def __add__(self, b): return Value(self.inner + getattr(b, "inner", b))
    def backward(self): self.inner.backward()
"""
NOT_GRADED = {
    "wraps ours.py": (WRAPPER.format("autograd.engine"), "runs on chainrule's engine"),
    "wraps theirs.py": (WRAPPER.format("micrograd.engine"), "runs on micrograd's engine"),
    "copied.py": (Path(autograd.engine.__file__).read_text("utf-8"), "chainrule"),
    "private.py": (RIGHT.replace(".grad", "._grad"), "attribute called grad"),
    "unknown magic.ipynb": (notebook(NO_TANH, "%%add_to Value\n" + TANH), "%%add_to, whose effect is not known"),
    "patch fails.py": (
        f"{NO_TANH}from absent import patch\n@patch\n{TANH.replace('self)', 'self: Value)', 1)}",
        "absent",
    ),
    "asks.py": (in_sweep("input()"), "waits for input()"),
    "crashes.py": (in_sweep("import os; os._exit(3)"), "exit code 3"),
    "syntax.py": (RIGHT + "    def oops(:\n", "syntax error in syntax.py, line 37"),
    "last cell.ipynb": (notebook(RIGHT, "class Value\n    pass"), "syntax error in last cell.ipynb, cell 2"),
    "last fails.ipynb": (notebook(RIGHT, "class Value(Absent): pass"), "NameError"),
    "needs.py": (RIGHT.replace("import math", "import absent as math"), "No module named 'absent'"),
    "borrowed.py": ("from micrograd.engine import Value", "no engine class"),
    "inherits.py": ("from micrograd import engine\nclass Value(engine.Value): pass", "inherits"),
    "cut short.ipynb": (notebook(RIGHT)[:99], "cannot be read as a notebook"),
    "binary.py": (b"\xff\x00", "cannot be read as Python"),
    "essay.pdf": ("%PDF", "only essay.pdf"),
    "broken.zip": ("PK", "only broken.zip"),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    others = {
        "=1+1.py": WRONG,
        "twice.py": RIGHT,
        "twice.ipynb": notebook(WRONG),
        "wrong patch.py": f"{RIGHT}{ADD}@add_to(Value)\n{TANH.replace('1 - t * t', 't')}",
        "two patches/engine.py": NO_TANH,
        "two patches/a.py": f"import math\nfrom engine import Value\n{TANH}Value.tanh = tanh",
        "two patches/b.py": "from engine import Value as V\nV.tanh = V.exp",
        "three sizes.py": RIGHT
        + NETWORK.replace("nin, sizes):", "nin, hidden, nout):\n        sizes = [hidden, nout]"),
        "on ours.py": "from autograd.engine import Value\n" + NETWORK,
        "exits.py": in_sweep("raise SystemExit"),
    }
    write(folder / "in", FULL_MARKS | WITH_NETWORK | others | {name: code for name, (code, _) in NOT_GRADED.items()})
    (folder / "in/nothing").mkdir()
    return folder, grade(folder, "in", "--seconds", "20")


def student_of(name):
    return Path(name.partition("/")[0]).stem


@pytest.mark.parametrize("name", FULL_MARKS)
def test_only_the_definitions_run_and_the_last_counts(graded, name):
    row = graded[1][student_of(name)]
    assert (row["score"], row["network"]) == ("1.0", ""), row


@pytest.mark.parametrize("name", WITH_NETWORK)
def test_a_network_is_graded_with_the_students_own_engine(graded, name):
    row = graded[1][student_of(name)]
    assert (row["score"], row["network"], row["notes"]) == ("1.0", "1.0", ""), row


@pytest.mark.parametrize("name", NOT_GRADED)
def test_what_cannot_be_graded_has_a_reason_and_no_score(graded, name):
    folder, rows = graded
    row, reason = rows[student_of(name)], NOT_GRADED[name][1]
    assert row["score"] == "" and reason in row["notes"] and reason in (folder / row["feedback"]).read_text("utf-8")


def test_no_student_is_lost_or_merged(graded):
    folder, rows = graded
    assert len(rows) == len(list((folder / "in").iterdir())) == len(list(folder.glob("marks-feedback/*.txt")))
    assert (rows["twice.py"]["score"], rows["twice.ipynb"]["score"]) == ("1.0", "0.7")
    assert "empty folder" in rows["nothing"]["notes"] and "SystemExit" in rows["exits"]["mistakes"]
    assert "a.py 0.7, b.py 1" in rows["drafts"]["notes"]


def test_a_class_is_scored_as_it_stands_or_not_at_all(graded):
    rows = graded[1]
    assert (rows["wrong patch"]["score"], rows["wrong patch"]["mistakes"]) == ("0.85", "wrong local rule (tanh)")
    assert rows["two patches"]["score"] == "" and "a.py and b.py both set Value.tanh" in rows["two patches"]["notes"]
    assert rows["three sizes"]["network"] == "" and "MLP(3, [4, 2]) must make" in rows["three sizes"]["notes"]
    assert (rows["on ours"]["score"], rows["on ours"]["network"]) == ("", "1.0")


def test_a_name_stays_text(graded):
    folder, rows = graded
    assert rows["'=1+1"]["adding up"] == "0.0" and "uses = for +=" in (folder / "marks-feedback/_1_1.txt").read_text(
        "utf-8"
    )


def test_a_limit_costs_one_student_and_leaves_no_process(tmp_path):
    pid = tmp_path / "pid"
    child = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)'])"
    loops = in_sweep(
        f"import subprocess, sys; open({str(pid)!r}, 'w').write(str({child}.pid))\n        while True: pass"
    )
    files = {
        "loops.py": loops,
        "grows.py": in_sweep("import time; hoard = b'x' * 300_000_000; time.sleep(60)"),
        "network loops.py": RIGHT + NETWORK.replace("z = self.b", "while True: pass"),
        "right.py": in_sweep("open('left behind', 'w').close()"),
    }
    write(tmp_path / "in", files)
    rows = grade(tmp_path, "in", "--seconds", "3", "--memory", "250", "--jobs", "4")
    assert "time limit of 3 seconds, while running loops.py, line 30, in backward" in rows["loops"]["notes"]
    assert "memory limit" in rows["grows"]["notes"] and rows["grows"]["score"] == rows["loops"]["score"] == ""
    assert rows["right"]["score"] == rows["network loops"]["score"] == "1.0" and rows["network loops"]["network"] == ""
    assert not Path("left behind").exists() and not list(tmp_path.rglob("left behind"))
    number = int(pid.read_text())
    assert not psutil.pid_exists(number) or psutil.Process(number).status() == psutil.STATUS_ZOMBIE


def test_a_zip_is_graded_without_fork_as_on_windows(tmp_path, monkeypatch):
    monkeypatch.setattr(multiprocessing, "get_all_start_methods", lambda: ["spawn"])
    assert processes._context().get_start_method() == "spawn"
    write(tmp_path, {"all.zip": zipped({"week/ada.py": RIGHT, "week/bo\\engine.py": WRONG})})
    rows = grade(tmp_path, "all.zip", "--require", "+, relu", "--weights", "adding up=1", "--seconds", "60")
    assert [(name, row["score"]) for name, row in rows.items()] == [("ada", "0.5"), ("bo", "0.0")]
    assert rows["ada"]["mistakes"] == "missing operation (relu)"


def test_it_runs_twice_inside_the_folder_whatever_the_files_are_called(tmp_path, monkeypatch):
    monkeypatch.setenv("TQDM_DISABLE", "1")  # or a busy machine would show the progress bar
    write(tmp_path, {"autograd.py": RIGHT + TRAINING, "random.py": RIGHT + "raise SystemExit"})
    command = [sys.executable, "-P", "-c", "from nn._import_hook import grade; grade()", "."]
    for _ in range(2):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
        assert (
            done.stdout.startswith("scoring +, *, **, tanh or relu.")
            and "graded 2 of 2" in done.stdout
            and done.stderr == ""
        )


def test_feedback_that_the_teacher_has_edited_is_not_replaced(tmp_path, capsys):
    write(tmp_path, {"in/ada.py": RIGHT})
    grade(tmp_path, "in")
    before = (tmp_path / "marks.csv").read_bytes()
    write(tmp_path, {"marks-feedback/ada.txt": "Well done!", "in/ada.py": WRONG})
    with pytest.raises(SystemExit):
        grade(tmp_path, "in")
    assert "ada.txt, which has been changed" in capsys.readouterr().err
    assert (tmp_path / "marks-feedback/ada.txt").read_text() == "Well done!"
    assert (tmp_path / "marks.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda text: text.replace("1.0", "0.9", 1), "line 2 has '0.9' under score"),
        (lambda text: "ada,0.9,late", "not a table of marks"),
        (lambda text: "student,score,status\nbo,1,marked", "holds other marks"),
    ],
)
def test_it_stops_before_grading_if_the_teachers_work_would_be_replaced(tmp_path, capsys, monkeypatch, edit, words):
    write(tmp_path, {"in/ada.py": RIGHT})
    grade(tmp_path, "in")
    write(tmp_path, {"marks.csv": (text := edit((tmp_path / "marks.csv").read_text("utf-8")))})
    monkeypatch.setattr(processes, "_grade", None)  # grading would raise a TypeError
    with pytest.raises(SystemExit):
        grade(tmp_path, "in")
    assert words in capsys.readouterr().err and (tmp_path / "marks.csv").read_text("utf-8") == text


def test_a_late_download_adds_to_the_marks_and_the_feedback(tmp_path):
    network = "from engine import Value\n" + NETWORK
    files = {"ada_11_1_engine-1.py": RIGHT, "ada_11_2_nn.py": network, "li_12_3_a.py": WRONG, "bo_14_4_a.py": RIGHT}
    late = {"li_LATE_12_7_a-1.py": RIGHT, "li_LATE_13_8_a.py": WRONG, "bo_LATE_14_9_essay.pdf": ""}
    write(tmp_path, {"in.zip": zipped(files), "late.zip": zipped(late)})
    assert grade(tmp_path, "in.zip")["ada"]["network"] == "1.0"
    grade(tmp_path, "late.zip")
    rows = list(csv.DictReader((tmp_path / "marks.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["student"], row["id"], row["late"], row["score"] == "1.0") for row in rows] == [
        ("ada", "11", "no", True), ("bo", "14", "no", True), ("li", "12", "yes", True), ("li", "13", "yes", False),
    ]  # fmt: skip
    assert rows[1]["notes"].startswith("the earlier score stands: no .py")
    assert {tmp_path / row["feedback"] for row in rows} == set(tmp_path.glob("marks-feedback/*.txt"))
    assert rows[2]["feedback"] == "marks-feedback/li_LATE_12_7_feedback.txt"


def test_marks_in_format_1_gain_a_student_and_can_be_graded_again(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("class-v1.zip"), tmp_path)
    for name in ("chen", "ben"):
        write(tmp_path, {f"{name}/{name}.py": RIGHT})
        main([str(tmp_path / name), "-o", str(tmp_path / "engines.csv")])
    rows = csv.DictReader((tmp_path / "engines.csv").read_text("utf-8-sig").splitlines())
    assert [(row["student"], row["score"], row["override"]) for row in rows] == [
        (x, "1.0", "") for x in ("ada", "ben", "chen")
    ]
    assert len(list(tmp_path.glob("engines-feedback/*.txt"))) == 3


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["absent"], "no folder or zip"),
        (["in/a.py"], "neither a folder nor a whole zip"),
        (["empty"], "nothing to grade"),
        (["in", "-o", "marks.xlsx"], "end it in .csv"),
        (["in", "--require", "plus"], "unknown operation"),
        (["in", "--require", ""], "needs some operations"),
        (["in", "--weights", "order"], "must look like"),
        (["in", "--seconds", "nan"], "--seconds"),
        (["in", "--jobs", "0"], "--jobs"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_written(tmp_path, monkeypatch, capsys, options, words):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, {"in/a.py": RIGHT, "empty/.hidden": ""})
    with pytest.raises(SystemExit, match="2"):
        main(options)
    assert words in capsys.readouterr().err and len(list(tmp_path.iterdir())) == 2
