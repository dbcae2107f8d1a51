"""The exported site. `test_page.py` also runs on it. Tests that need the real export run with `pytest -m site`."""

import os

import pytest
from playwright.sync_api import expect

from autograd._display.files import OutputFolder
from nn.playground import command
from nn.playground.hosts import assets
from nn.playground.hosts.site import MANIFEST, PYODIDE, WHEELS


def fill(folder, files):
    OutputFolder(folder, MANIFEST, []).fill(files.items())


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.name != MANIFEST}


def test_exporting_again_replaces_our_files_and_keeps_the_rest(tmp_path):
    fill(tmp_path, {"index.html": b"1", "old.js": b"1", "edited.js": b"1"})
    for name in ("CNAME", "edited.js"):
        (tmp_path / name).write_bytes(b"mine")
    fill(tmp_path, {"index.html": b"2"})
    assert contents(tmp_path) == {"index.html": b"2", "CNAME": b"mine", "edited.js": b"mine"}


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_exporting_again_works_after_git_has_changed_the_line_endings(tmp_path, ending):
    fill(tmp_path, {"index.html": b"1\n2\r\n"})
    (tmp_path / "index.html").write_bytes(b"1" + ending + b"2" + ending)
    fill(tmp_path, {"index.html": b"3"})
    assert contents(tmp_path) == {"index.html": b"3"}


@pytest.mark.parametrize(("name", "message"), [("app.js", "has been changed"), ("dom.js", "did not write")])
def test_a_file_that_is_not_ours_is_never_replaced(tmp_path, name, message):
    fill(tmp_path, {"app.js": b"1"})
    (tmp_path / name).write_bytes(b"mine")
    before = contents(tmp_path)
    with pytest.raises(OSError, match=f"{name}, which.*{message}"):
        fill(tmp_path, {"index.html": b"2", "app.js": b"2", "dom.js": b"2"})
    assert contents(tmp_path) == before


@pytest.mark.parametrize("failing", range(6))
@pytest.mark.parametrize("is_new", [True, False])
def test_a_failure_at_any_point_leaves_the_folder_as_it_was(tmp_path, monkeypatch, failing, is_new):
    site, replace, calls = tmp_path / "site", os.replace, iter(range(99))
    if not is_new:
        fill(site, {"a": b"1", "b": b"1"})

    def replace_or_fail(*paths):
        if next(calls) == failing:
            raise KeyboardInterrupt
        replace(*paths)

    monkeypatch.setattr(os, "replace", replace_or_fail)
    with pytest.raises(KeyboardInterrupt):
        fill(site, dict.fromkeys("abcdef", b"2"))
    assert not site.exists() if is_new else contents(site) == {"a": b"1", "b": b"1"}


@pytest.mark.skipif(os.name == "nt", reason="its stand-in for npm is a shell script")
@pytest.mark.parametrize(("npm", "message"), [(None, "Install Node.js"), ("echo no route >&2; exit 1", "no route")])
def test_a_missing_or_failing_npm_is_named_and_leaves_nothing(tmp_path, monkeypatch, capsys, npm, message):
    monkeypatch.setenv("PATH", str(tmp_path))
    if npm:
        (tmp_path / "npm").write_text(f"#!/bin/sh\n{npm}\n")
        (tmp_path / "npm").chmod(0o755)
    with pytest.raises(SystemExit, match="1"):
        command.main(["--export", str(tmp_path / "site")])
    assert message in capsys.readouterr().err and not (tmp_path / "site").exists()


def test_the_notices_are_for_the_versions_that_are_exported():
    notices = assets.read("licences.txt")
    assert f"Pyodide {PYODIDE}\n" in notices and f"latex2mathml {WHEELS['latex2mathml']}\n" in notices


@pytest.mark.site
@pytest.mark.parametrize(
    ("file", "trace", "holder"),
    [
        ("pyodide.asm.js", b"MiniLZ4", "Pierre Curto"),
        ("pyodide.js", b"isToplevel", "Eric Wendelin"),
        ("pyodide.asm.wasm", b"__cxa_throw", "libc++abi"),
        ("pyodide.asm.wasm", b"HACL*", "HACL* Contributors"),
        ("pyodide.asm.wasm", b"PyInit__zstd", "Ma Lin"),
        ("pyodide.asm.wasm", b"PyInit_unicodedata", "Unicode, Inc."),
        ("index.html", b"font/woff2", "STIX Fonts Project"),
    ],
)
def test_what_is_inside_the_files_has_its_notice(site, site_folder, file, trace, holder):
    assert trace in (site_folder / file).read_bytes() and holder in (site_folder / "LICENCES.txt").read_text("utf-8")


@pytest.mark.site
def test_the_site_is_small_and_has_its_licences(site, site_folder):
    assert sum(map(len, contents(site_folder).values())) < 25_000_000
    licences = (site_folder / "LICENCES.txt").read_text("utf-8")
    assert all(name in licences for name in ["Mozilla Public License", "PYTHON SOFTWARE", "NumPy Developers"])


@pytest.mark.site
def test_the_page_appears_at_once_and_says_so_if_a_file_never_comes(page, site):
    held = []
    page.context.route("**/numpy.zip", lambda route: held.append(route))
    page.goto(site)
    expect(page.locator("#progress")).to_be_visible()
    expect(page.locator(".neuron")).to_have_count(9)
    expect(page.locator("#play")).to_be_disabled()
    page.wait_for_function("() => document.getElementById('progress').value > 0.3")
    held[0].fulfill(status=404)
    expect(page.locator("#notice")).to_contain_text("numpy.zip is missing")


@pytest.mark.site
def test_opened_as_a_file_or_in_an_old_browser_it_says_what_to_do(browser, site, site_folder):
    page = browser.new_page()
    page.goto((site_folder / "index.html").as_uri())
    expect(page.locator("#notice")).to_contain_text("python -m http.server")
    page.add_init_script("delete window.Worker")
    page.goto(site)
    expect(page.locator("#notice")).to_contain_text("up-to-date")
    page.close()
