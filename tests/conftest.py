import os
import shutil
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings

matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def program():
    """Find a system program, or skip. With CHAINRULE_NO_SKIPS set, as in CI, its absence is a failure."""

    def find(*names):
        if found := next(filter(None, map(shutil.which, names)), None):
            return found
        (pytest.fail if os.environ.get("CHAINRULE_NO_SKIPS") else pytest.skip)(f"{names[0]} is not installed")

    return find


@pytest.fixture(scope="session")
def browser(program):
    from playwright.sync_api import sync_playwright

    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(params=["system", "bundled"])
def route(request, program, monkeypatch):
    """Run a test with the system's dot, and again with none on the PATH."""
    if request.param == "system":
        program("dot")
        monkeypatch.setattr("autograd.drawing.render._BUNDLED", "raise SystemExit('the fallback must not be needed')")
    else:
        monkeypatch.setenv("PATH", "")


@pytest.fixture(scope="session")
def pdftotext(program):
    return program("pdftotext")


@pytest.fixture(scope="session")
def script(program):
    """Find one of the system's JavaScript libraries, as `program` does."""
    return lambda name: str(path) if (path := Path("/usr/share/javascript", name)).exists() else program(name)
