"""What we show in a notebook, in marimo, whose page restyles and rewraps our HTML. Run with `pytest -m marimo`."""

import os
import socket
import subprocess
import time

import pytest
from playwright.sync_api import expect

from tests.nn.playground.conftest import running

pytestmark = pytest.mark.marimo

IMPORTS = """
    import nn
    from autograd.drawing import draw
    from autograd.engine import Value
    from autograd.stepping import explain

    model, line, X, y = nn.MLP(2, [3, 1], "tanh", seed=0), nn.Neuron(1, "linear", seed=0), [0, 1], [1, 3]
"""
CELLS = {
    "table": "nn.backpropagation(model, [1, 2], target=1)",
    "player": "explain(Value(3, 'x') ** 2)",
    "animation": "nn.plots.animate(nn.plots.regression, line, X, y, nn.fit(line, X, y, epochs=3), progress=False)",
    "graph": "draw(Value(3, 'x') ** 2)",
    "playground": "nn.playground.show(link='tab=formula')",
}


@pytest.fixture(scope="module")
def outputs(browser, tmp_path_factory):
    """The output of each cell, by name."""
    folder = tmp_path_factory.mktemp("marimo")
    cells = "".join(f"@app.cell\ndef _():\n    {code}\n" for code in [IMPORTS, *CELLS.values()])
    (folder / "notebook.py").write_text(f"import marimo\napp = marimo.App()\n{cells}")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["marimo", "run", "notebook.py", "--headless", "--no-token", "--host=127.0.0.1", f"--port={port}"]
    environment = os.environ | {"PYTHONPATH": os.getcwd(), "MARIMO_SKIP_UPDATE_CHECK": "1"}
    with running(*command, cwd=folder, env=environment, stdout=subprocess.DEVNULL) as process:
        while not is_listening(port):
            assert process.poll() is None, "marimo stopped. Is it installed?"
            time.sleep(0.1)
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{port}")
        page.wait_for_selector("#everything:not([disabled])", timeout=90_000)
        yield {name: page.locator(".output-area").nth(k) for k, name in enumerate(CELLS)}
        page.close()


def is_listening(port):
    with socket.socket() as connection:
        return connection.connect_ex(("127.0.0.1", port)) == 0


def test_a_table_shows_once_and_is_typeset(outputs):
    expect(outputs["table"].locator("table:visible")).to_have_count(1)
    expect(outputs["table"].locator("mfrac").first).to_be_visible()


@pytest.mark.parametrize("name", ["player", "animation"])
def test_a_player_works_and_its_fallback_picture_is_hidden(name, outputs):
    player = outputs[name].locator("iframe").content_frame
    player.get_by_role("button", name="Play").click()
    expect(player.locator("#play")).to_have_text("Pause")
    expect(outputs[name].locator("img")).to_be_hidden()


def test_a_graph_shows(outputs):
    assert outputs["graph"].locator("img").evaluate("image => image.naturalWidth") > 100


def test_the_playground_answers(outputs):
    outputs["playground"].locator("#formula").fill("x^3")
    outputs["playground"].get_by_label("Drag x", exact=True).fill("2")
    expect(outputs["playground"].locator("#inputs")).to_contain_text("=12")
