"""The hosts, each started for real on this machine's loopback address."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import nbformat
import pytest

import nn


@pytest.fixture
def in_tmp_path(tmp_path, monkeypatch):
    """For tests that run a downloaded script, which saves its model."""
    monkeypatch.chdir(tmp_path)


@contextmanager
def running(*command, **options):
    with subprocess.Popen([sys.executable, "-m", *command], text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def served(port=0):
    with running("nn.playground", "--port", str(port), "--no-browser", stdout=subprocess.PIPE) as process:
        yield process.stdout.readline().split()[-1], process


@pytest.fixture(scope="session")
def address():
    with served() as (address, _):
        yield address


class PlainHost(SimpleHTTPRequestHandler):
    """It knows no type but those of HTML and JavaScript."""

    def guess_type(self, path):
        return {"": "text/html", ".html": "text/html", ".js": "text/javascript"}.get(
            os.path.splitext(path)[1], "application/octet-stream"
        )

    def log_message(self, *_):
        pass


@contextmanager
def exported(folder):
    """Export the site, and serve it from a sub-path."""
    subprocess.run(
        [sys.executable, "-m", "nn.playground", "--export", folder / "week 3"], check=True, capture_output=True
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(PlainHost, directory=folder)) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{host.server_port}/week%203/"
        host.shutdown()


@pytest.fixture(scope="session")
def site_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("host") / "week 3"


@pytest.fixture(scope="session")
def site(site_folder):
    with exported(site_folder.parent) as address:
        yield address


# JupyterLab's own indicator says "idle" before the file has loaded and before there is a kernel, so ask its objects.
IS_READY = """() => {
    const {context, sessionContext} = window.jupyterapp?.shell.currentWidget ?? {};
    const kernel = sessionContext?.session?.kernel;
    const isIdle = kernel?.connectionStatus === 'connected' && kernel.status === 'idle';
    return isIdle && context.isReady && sessionContext.isReady;
}"""
START_KERNEL = """() => {
    const {sessionContext} = jupyterapp.shell.currentWidget;
    if (!sessionContext.session) sessionContext.changeKernel({name: 'python3'});
}"""
RUN_CELLS = """(sources) => {
    const {content, model} = jupyterapp.shell.currentWidget;
    model.sharedModel.deleteCellRange(0, model.cells.length);
    model.sharedModel.insertCells(0, sources.map((source) => ({cell_type: 'code', source})));
    content.activeCellIndex = 0;
    jupyterapp.commands.execute('notebook:run-cell-and-select-next');
}"""


@contextmanager
def jupyterlab(folder, page):
    """Open a notebook in the page. Yields a function that replaces its cells, and runs the first of them."""
    offline = ["--LabApp.news_url=", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser", *offline]
    places = {f"JUPYTER_{kind}_DIR": str(folder / kind) for kind in ("CONFIG", "RUNTIME", "DATA")}
    source = str(Path(nn.__file__).parents[1])  # so that the kernel runs the copy that is being tested
    environment = os.environ | places | {"PYTHONPATH": source, "IPYTHONDIR": str(folder / "ipython")}
    kernel = {"name": "python3", "display_name": "Python"}
    nbformat.write(nbformat.v4.new_notebook(metadata={"kernelspec": kernel}), folder / "test.ipynb")
    with running("jupyterlab", *options, cwd=folder, env=environment, stderr=subprocess.DEVNULL) as process:
        while not any(file.stat().st_size for file in folder.glob("RUNTIME/jpserver-*.json")):
            assert process.poll() is None
            time.sleep(0.1)
        server = json.loads(next(folder.glob("RUNTIME/jpserver-*.json")).read_text())
        page.goto(f"{server['url']}doc/tree/test.ipynb?token={server['token']}")
        page.wait_for_function(IS_READY, timeout=90_000)

        def run(*cells):
            page.evaluate(START_KERNEL)  # if a test has shut it down
            page.wait_for_function(IS_READY, timeout=90_000)
            page.evaluate(RUN_CELLS, cells)

        yield run


def is_jupyterlabs(error):
    """Firefox also reports as an error a kernel's socket that closes while it is connecting."""
    return "/static/lab/" in (error.stack or "") or "/api/kernels/" in error.message


@contextmanager
def watched(page):
    """No script may fail on the page, and it may ask no other host for anything."""
    trouble = []

    def on_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "blob:", "data:", "file:")):
            trouble.append(request.url)

    def on_error(error):
        if not is_jupyterlabs(error):
            trouble.append(error)

    page.context.on("request", on_request)
    page.on("pageerror", on_error)
    yield page
    page.context.remove_listener("request", on_request)
    page.remove_listener("pageerror", on_error)
    assert not trouble


# As on a busy machine, Python is slow to connect and to reply. A test that acts before a reply has come then fails.
DELAY_REPLIES = """(delay) => {
    for (const name of ['WebSocket', 'Worker']) {
        window[name] = class extends window[name] {
            constructor(...args) {
                super(...args);
                const holdBack = (event) => {
                    if (!event.isTrusted) return;
                    event.stopImmediatePropagation();
                    setTimeout(() => this.dispatchEvent(new MessageEvent(event.type, {data: event.data})), delay);
                };
                for (const type of ['open', 'message', 'close']) this.addEventListener(type, holdBack);
            }
        };
    }
}"""


@pytest.fixture
def page(new_tab, pytestconfig):
    if delay := pytestconfig.getoption("reply_delay"):
        new_tab.add_init_script(f"({DELAY_REPLIES})({delay})")
    with watched(new_tab) as page:
        yield page


@pytest.fixture(scope="session")
def lab(browser, tmp_path_factory):
    """JupyterLab takes seconds to load, so the tests share one notebook."""
    with browser.new_page() as page, jupyterlab(tmp_path_factory.mktemp("lab"), page) as run:
        yield page, run


@pytest.fixture
def notebook(lab):
    """A function that puts cells in the notebook, runs the first of them, and returns the page."""
    page, run = lab

    def notebook(*cells):
        run(*cells)
        return page

    with watched(page):
        yield notebook
        page.evaluate("jupyterapp.commands.execute('notebook:clear-all-cell-outputs').then(() => 0)")


@pytest.fixture(
    params=["command", pytest.param("notebook", marks=pytest.mark.slow), pytest.param("site", marks=pytest.mark.site)]
)
def visit(request, browser):  # it names the browser so that its tests get the mark "page"
    """Open the playground at a link, on each host."""

    def visit(link=""):
        if request.param == "notebook":
            page = request.getfixturevalue("notebook")(f"import nn\nnn.playground.show(link={link!r})")
        else:
            page = request.getfixturevalue("page")
            page.goto(f"{request.getfixturevalue('site' if request.param == 'site' else 'address')}#{link}")
        page.wait_for_selector("#everything:not([disabled]) .neuron", state="attached", timeout=90_000)
        return page

    return visit
