"""Build a self-contained HTML page, and the iframe that shows it inside a notebook or another page."""

from __future__ import annotations

import base64
import json
import re
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from autograd._display.style import DARK, LIGHT, WEB_FONTS, Theme, math_style

# A script removes this. <noscript> would stay hidden where a course system's preview blocks scripts by its policy.
NO_SCRIPTS = (
    '<p id="no-scripts" style="position:fixed;inset:0;z-index:9;margin:0;padding:2em;font:20px/1.4 sans-serif;'
    'color:#000;background:#fff;animation:no-scripts 1s step-end">This page needs scripts, which are off here, as they '
    "are in a preview. Download it, and open it in a browser.</p>"
    "<style>@keyframes no-scripts { from { opacity: 0 } }</style>"
)
_IN_ATTRIBUTE = str.maketrans({"&": "&amp;", "'": "&#39;", "<": "&lt;", "$": "&#36;"})  # MathJax acts on a $


def page(
    package: str, name: str, data: Any, dark: bool = False, style: str = "", scripts: tuple[str, str] = ("", "")
) -> str:
    """Join the package's name.html, name.css and name.js. The script finds `data` in the element #data.

    `style` is more CSS, and `scripts` more JavaScript for the same module, to go before and after its own.
    A page that shows formulas passes `style.math_font_face()`.
    """
    html, css, js = (files(package).joinpath(f"{name}.{kind}").read_text("utf-8") for kind in ("html", "css", "js"))
    controls = files(__package__).joinpath("controls.css").read_text("utf-8")
    return Template(html).substitute(
        style=theme(":root") + controls + css + style,
        classes="dark" if dark else "",
        data=in_script(data),
        script=f"document.getElementById('no-scripts').remove();\n{scripts[0]}{js}{scripts[1]}",
        no_scripts=NO_SCRIPTS,
    )


def document(title: str, body: str) -> str:
    """A complete HTML file around `body`, which is HTML. `title` is plain text."""
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<title>{escape(title)}</title>\n<body style="font-family:{WEB_FONTS}">{body}</body>\n</html>\n'
    )


def theme(selector: str) -> str:
    """CSS for the fonts, and variables for the colours. The class "dark" switches the colours."""
    light, dark = f"--font:{WEB_FONTS};{_colours(LIGHT)}", _colours(DARK)
    return f"{selector}{{{light}}}{selector}.dark{{{dark}}}{math_style(selector)}"


def in_script(data: Any) -> str:
    """JSON that is safe inside a <script> element: no label in it can close the element."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return re.sub("<(?=/?script|!--)", r"\\u003c", text, flags=re.IGNORECASE)


def embedded(
    page: str, title: str, height: int, poster: bytes, alt_text: str, classes: str = "", stores: bool = False
) -> str:
    """The page in a sandboxed iframe. An untrusted notebook removes the iframe, and shows the PNG `poster`.

    A page that `stores` something over a reload needs the notebook's own origin.
    """
    sandbox = "allow-scripts allow-same-origin" if stores else "allow-scripts"
    # A sandboxed page cannot see the notebook's theme, but it does inherit its frame's colour scheme.
    style = (
        ".chainrule-player:has(iframe) > img { display: none !important }"  # marimo wraps the iframe in a div
        ".chainrule-player { container-type: inline-size }"
        "@container (max-width: 622px) { .chainrule-player .tall-if-narrow { min-height: 660px } }"
        ":is([data-jp-theme-light=false], body[data-theme=dark]) .chainrule-player iframe { color-scheme: dark }"
        ":is([data-jp-theme-light=true], body[data-theme=light]) .chainrule-player iframe { color-scheme: light }"
    )
    return (
        f'<div class="chainrule-player"><style>{style}</style>'
        f'<iframe title="{title}" class="{classes}" sandbox="{sandbox}" width="100%" height="{height}" '
        f'style="border: 1px solid {LIGHT.line}; border-radius: 6px; box-sizing: border-box" '
        f"srcdoc='{page.translate(_IN_ATTRIBUTE)}'></iframe>"
        f'<img alt="{alt_text}" src="{data_url(poster)}"></div>'
    )


def data_url(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def _colours(theme: Theme) -> str:
    return "".join(f"--{name}:{colour};" for name, colour in theme._asdict().items() if isinstance(colour, str))
