"""Real installs of the built wheel, outside the checkout. Run them with `pytest -m install`."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement

pytestmark = pytest.mark.install

OURS = "from autograd.engine import Value; import nn; x = Value(3); (x * x).backward(); assert x.grad == 6"
THEIRS = "import autograd, autograd.numpy as np; assert autograd.grad(np.sin)(0.0) == 1"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, Path(__file__).parents[1]], check=True
    )
    return str(next(folder.glob("*.whl")))


@pytest.fixture
def run(tmp_path):
    """Run a program of a new, empty environment."""
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    scripts = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")

    def run(name, *words, **environment):
        environment = {**os.environ, "PYTHONPATH": "", **environment}
        done = subprocess.run([scripts / name, *words], cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done

    return run


def test_the_wheel_leaves_the_other_packages_files_alone(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert {"autograd.py", "autograd/py.typed", "nn/py.typed"} <= set(names) and "autograd/__init__.py" not in names


@pytest.mark.parametrize("ours_first", [True, False])
def test_both_packages_work_in_either_order_and_outlive_each_other(wheel, run, ours_first):
    packages = [(wheel, "chainrule", OURS + "; from autograd import Value"), ("autograd", "autograd", THEIRS)]
    first, second = packages if ours_first else packages[::-1]
    run("pip", "install", "--no-deps", "numpy", first[0])
    run("pip", "install", "--no-deps", second[0])
    run("python", "-c", f"{OURS}; {THEIRS}")
    run("pip", "uninstall", "-y", second[1])
    run("python", "-c", first[2])


def test_the_installed_command_renders_by_both_routes(wheel, run, tmp_path, program):
    run("pip", "install", wheel)
    for name, path in [("system", str(Path(program("dot")).parent)), ("bundled", "")]:
        for suffix in ("svg", "png"):
            done = run("chainrule", "tanh(w*x + b)", "w=-3", "x=2", "b=6.5", "-o", f"{name}.{suffix}", PATH=path)
            assert "y = 0.4621" in done.stdout and not done.stderr
        assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")
    version = run("python", "-c", "import pygraphviz; print(pygraphviz.__graphviz_version__)").stdout.strip()
    assert f"graphviz version {version}" in (tmp_path / "bundled.svg").read_text(encoding="utf-8")


def test_the_installed_playground_exports_only_our_own_source(wheel, run, tmp_path, program):
    program("npm")
    run("pip", "install", "--no-deps", wheel, "autograd", "latex2mathml", "numpy", "websockets")
    run("chainrule-playground", "--export", "site")
    names = zipfile.ZipFile(tmp_path / "site/chainrule.zip").namelist()
    assert {"autograd/engine.py", "nn/playground/controller.py"} <= set(names) <= set(zipfile.ZipFile(wheel).namelist())


def test_ours_earlier_on_the_path_leaves_theirs_working(wheel, run, tmp_path):
    run("pip", "install", "autograd")
    run("pip", "install", "--no-deps", "--target", "ours", wheel)
    for ours in (tmp_path / "ours", Path(__file__).parents[1]):
        run("python", "-c", f"{OURS}; {THEIRS}", PYTHONPATH=str(ours))
        run("python", "-c", f"{THEIRS}; {OURS}", PYTHONPATH=str(ours))


def test_pyright_finds_the_wheels_names(wheel, run, tmp_path, program):
    run("pip", "install", "--no-deps", wheel)
    (tmp_path / "use.py").write_text(
        "from autograd import draw\nfrom autograd.engine import Value\nreveal_type(Value(1).tanh().data)\n"
    )
    python = run("python", "-c", "import sys; print(sys.executable)").stdout.strip()
    said = subprocess.run(
        [program("pyright"), "--pythonpath", python, "use.py"], cwd=tmp_path, capture_output=True, text=True
    ).stdout
    assert 'is "float"' in said and "0 errors" in said


@pytest.mark.parametrize(
    ("system", "machine", "has_wheel"),
    [
        ("linux", "x86_64", True),
        ("linux", "aarch64", True),
        ("darwin", "arm64", True),
        ("win32", "AMD64", True),
        ("win32", "ARM64", False),
        ("linux", "armv7l", False),
        ("freebsd14", "amd64", False),
        ("emscripten", "wasm32", False),
    ],
)
def test_pygraphviz_is_asked_for_only_where_it_has_a_wheel(wheel, system, machine, has_wheel):
    archive = zipfile.ZipFile(wheel)
    metadata = archive.read(next(name for name in archive.namelist() if name.endswith("METADATA"))).decode()
    marker = Requirement(re.search("Requires-Dist: (pygraphviz.*)", metadata)[1]).marker
    assert marker.evaluate({"sys_platform": system, "platform_machine": machine}) == has_wheel
