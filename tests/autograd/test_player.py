"""The player, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from autograd.engine import Value
from autograd.functions import total
from autograd.stepping import explain
from tests.references import AWKWARD_LABELS


@pytest.fixture
def page(browser):
    """A page on which nothing may be fetched, and no script may fail."""
    page, trouble = browser.new_page(), []
    page.on("request", lambda request: request.url.startswith("data:") or trouble.append(request.url))
    page.on("pageerror", lambda error: trouble.append(error))
    yield page
    page.close()
    assert not trouble


@pytest.fixture(scope="module")
def square():
    x = Value(3)
    return explain(x * x)


@pytest.fixture
def alone(page, square, tmp_path):
    square.save(tmp_path / "steps.html")
    page.set_content((tmp_path / "steps.html").read_text("utf-8"))
    return page


def test_clicking_through_shows_the_right_numbers(alone):
    expect(alone.locator(".node.waiting .value")).to_have_text("y = ?")
    for lines, lit, state, derivative in [
        (["y = x·x", "y = 3·3", "y = 9"], 2, "computed", ""),
        (["∂y/∂y = 1", "Every other derivative starts at 0."], 0, "pending", "grad 0"),
        (["∂y/∂x += ∂y/∂y · ∂y/∂x", "∂y/∂x = x", "0 + 1 · 3 = 3"], 1, "collecting", "grad 3"),
        (["∂y/∂x += ∂y/∂y · ∂y/∂x", "∂y/∂x = x", "3 + 1 · 3 = 6"], 1, "finished", "grad 6"),
        (["∂y/∂x = 6"], 0, "finished", "grad 6"),
    ]:
        alone.get_by_role("button", name="Next").click()
        expect(alone.locator("#lines div")).to_have_text(lines)
        expect(alone.locator(".edge.current")).to_have_count(lit)
        expect(alone.locator(f".node.input.{state} .derivative")).to_have_text(derivative)


def test_keys_slider_and_play(alone):
    title = alone.locator("#title")
    alone.get_by_role("slider", name="Step").fill("4")
    alone.keyboard.press("ArrowLeft")
    expect(title).to_have_text("Backward sweep, 1 of 2")
    alone.get_by_role("button", name="Previous").click()
    expect(title).to_have_text("Backward sweep, start")
    alone.keyboard.press("ArrowRight")
    alone.get_by_role("button", name="Play").click()
    expect(title).to_have_text("Done", timeout=20_000)
    expect(alone.locator("#play")).to_have_text("Play")


def test_zoom_pan_and_theme(alone):
    node = alone.locator(".node.input")
    start = node.bounding_box()
    alone.get_by_role("button", name="Zoom in").click()
    zoomed = node.bounding_box()
    assert zoomed["width"] == pytest.approx(1.4 * start["width"], rel=0.02)
    alone.mouse.move(300, 200)
    alone.mouse.down()
    alone.mouse.move(340, 200)
    alone.mouse.up()
    assert node.bounding_box()["x"] == pytest.approx(zoomed["x"] + 40, abs=1)
    alone.get_by_role("button", name="Fit").click()
    assert node.bounding_box() == pytest.approx(start)
    alone.get_by_role("button", name="Theme").click()
    expect(alone.locator("body")).to_have_css("background-color", "rgb(20, 24, 29)")


def test_two_players_on_a_page_are_independent(page, square):
    page.set_content(square.to_html() * 2)
    first, second = (page.locator("iframe").nth(k).content_frame for k in (0, 1))
    first.get_by_role("button", name="Next").click()
    expect(first.locator("#title")).to_have_text("Forward pass, 1 of 1")
    expect(second.locator("#title")).to_have_text("Start")
    expect(page.locator("img").first).to_be_hidden()


def test_the_poster_shows_where_the_iframe_is_stripped(page, square):
    page.set_content(re.sub(r"<iframe.*</iframe>", "", square.to_html(), flags=re.DOTALL))
    expect(page.locator("img")).to_be_visible()
    assert page.locator("img").evaluate("image => image.naturalWidth") == 960 and not page.inner_text("body").strip()


def test_labels_are_shown_as_typed(page):
    labels = [*AWKWARD_LABELS, "<!--<script>", "$script"]
    page.set_content(explain(total(Value(1, label) for label in labels)).to_html())
    expect(page.locator("iframe").content_frame.locator(".input .value")).to_have_text([f"{x} = 1" for x in labels])
