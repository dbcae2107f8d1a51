"""The page's files, put together as each host needs them."""

from __future__ import annotations

from importlib.resources import files

from autograd._display import html_page
from autograd._display.style import NEGATIVE, POSITIVE, math_font_face
from autograd.stepping import player
from autograd.stepping.scene import Scene

MODULES = (
    "app.js", "charts.js", "controls.js", "dom.js", "file_dialog.js", "follow_bar.js", "network.js", "notices.js",
    "players.js", "pointer.js", "practice_dialog.js", "timeline.js",
)  # fmt: skip


def read(name: str) -> str:
    return files("nn.playground").joinpath("page", name).read_text("utf-8")


def markup() -> str:
    signs = f".playground{{--positive:{POSITIVE};--negative:{NEGATIVE}}}"
    font = f'<style id="chainrule-math-font">{math_font_face()}</style>'
    return f"{font}<style>{html_page.theme('.playground')}{signs}{read('app.css')}</style>{read('app.html')}"


def empty_player() -> str:
    return player.page(Scene([]))


def website(script: str, *others: str, ending: str = "") -> dict[str, str]:
    """index.html and its modules, by file name. `script` is the host's module, and `ending` is extra HTML."""
    # The player is a srcdoc frame, which inherits this policy, and its script and style are inline.
    policy = "default-src 'self' 'unsafe-inline' 'wasm-unsafe-eval' data:; base-uri 'none'; form-action 'none'"
    index = (
        '<!doctype html><html lang="en" style="font-size: max(100%, min(1.25vw, 2.222vh))">'
        '<meta charset="utf-8"><title>chainrule playground</title>'
        '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<body style="margin: 0; height: 100vh; height: 100dvh; min-height: 560px">'
        f"{html_page.NO_SCRIPTS.replace('Download it, and open it', 'Open its address')}{markup()}"
        "<script>document.getElementById('no-scripts').remove()</script>"
        f'<script id="player-page" type="application/json">{html_page.in_script(empty_player())}</script>'
        f'{ending}<script type="module" src="{script}"></script></html>'
    )
    return {"index.html": index} | {
        name: read(name) for name in (*MODULES, "standalone.js", "tab_storage.js", script, *others)
    }
