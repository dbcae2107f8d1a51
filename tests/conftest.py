import gc
import os
import shutil
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings

matplotlib.use("Agg")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # in the workers of `pytest -n`, which already fill the cores
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

# CI first tests with no LaTeX. The tests that skip for want of it are listed in this file, for CI to run afterwards.
LATEX_TESTS = os.environ.get("CHAINRULE_LATEX_TESTS")


def pytest_addoption(parser):
    parser.addoption("--firefox", action="store_true", help="open pages in Firefox, and not in Chromium")
    parser.addoption("--reply-delay", type=int, metavar="MS", help="hold back the playground's replies for this long")


@pytest.hookimpl(tryfirst=True)  # before -m chooses among the tests
def pytest_collection_modifyitems(items):
    for item in items:
        if "launch" in getattr(item, "fixturenames", []):
            item.add_marker("page")
        if "lab" in getattr(item, "fixturenames", []):
            item.add_marker("slow")


def pytest_collection_finish():
    """Tests make millions of Values. This keeps Python from searching every imported library for cycles as they do."""
    gc.freeze()
    gc.set_threshold(50_000)


def pytest_runtest_logreport(report):
    is_worker = "PYTEST_XDIST_WORKER" in os.environ  # the main process gets each report too
    if LATEX_TESTS and not is_worker and report.skipped and "pdflatex is not installed" in str(report.longrepr):
        with open(LATEX_TESTS, "a", encoding="utf-8") as file:
            print(report.nodeid, file=file)


@pytest.fixture(scope="session")
def program():
    """Find a system program, or skip. With CHAINRULE_NO_SKIPS set, as in CI, its absence is a failure."""

    def find(*names):
        if found := next(filter(None, map(shutil.which, names)), None):
            return found
        will_run_later = LATEX_TESTS and names[0] == "pdflatex"
        if os.environ.get("CHAINRULE_NO_SKIPS") and not will_run_later:
            pytest.fail(f"{names[0]} is not installed")
        pytest.skip(f"{names[0]} is not installed")

    return find


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture
def download(downloads):
    """Click a button, and return the bytes that the browser saves. Playwright's own event never comes in Firefox."""

    def download(button):
        before = set(downloads.iterdir())
        button.click()
        for _ in range(600):
            button.page.wait_for_timeout(50)
            new = set(downloads.iterdir()) - before
            if new and not any(file.suffix in (".part", ".crdownload") for file in new):
                (file,) = new
                if content := file.read_bytes():
                    return content
        pytest.fail("nothing was downloaded")

    return download


@pytest.fixture(scope="session")
def launch(program, pytestconfig, tmp_path_factory, downloads):
    """Start a browser that sees only the given font files, which come with matplotlib, whatever is installed."""
    from playwright.sync_api import sync_playwright

    def launch(*fonts):
        folder = tmp_path_factory.mktemp("fonts")
        for font in fonts:
            shutil.copy(Path(matplotlib.get_data_path(), "fonts/ttf", font), folder)
        settings = folder / "fonts.conf"
        settings.write_text(f"<fontconfig><dir>{folder}</dir><cachedir>{folder}/cache</cachedir></fontconfig>")
        env = os.environ | {"FONTCONFIG_FILE": str(settings)}  # macOS and Windows ignore it
        options = {"env": env, "downloads_path": downloads}
        if pytestconfig.getoption("firefox"):
            path = program("firefox-esr", "firefox")
            prefs = {
                "security.sandbox.content.read_path_whitelist": f"{folder}/",  # so that pages can read the fonts
                "security.fileuri.strict_origin_policy": True,  # as users have it. Playwright turns it off
                "browser.download.alwaysOpenPanel": False,  # the panel would take the focus from later tests
            }
            return playwright.firefox.launch(
                channel="moz-firefox", executable_path=path, firefox_user_prefs=prefs, **options
            )
        path = program("chromium", "chromium-browser", "google-chrome")
        # A frame in a process of its own still gets the clicks on its area until the next paint, even if it has been
        # hidden. No person clicks that soon, but a test on a busy machine does. So a page and its frames share one.
        return playwright.chromium.launch(executable_path=path, args=["--disable-site-isolation-trials"], **options)

    with sync_playwright() as playwright:
        yield launch


@pytest.fixture(scope="session")
def browser(launch):
    """A browser with the fonts of a new Debian machine, none of which is a maths font."""
    with launch("DejaVuSans.ttf", "DejaVuSans-Bold.ttf", "DejaVuSansMono.ttf", "DejaVuSerif.ttf") as browser:
        yield browser


@pytest.fixture(scope="session")
def window(browser):
    with browser.new_context() as context:
        context.new_page()  # or the window would close with each test's tab
        yield context


@pytest.fixture
def new_tab(window):
    """A tab of 1280x720. It is much quicker to open than a window, but shares localStorage with other tests."""
    before = window.pages
    yield window.new_page()
    window.unroute_all()
    for page in window.pages:
        if page not in before:
            page.close()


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
