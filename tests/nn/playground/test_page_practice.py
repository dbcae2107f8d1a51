"""Try it yourself, on each host."""

import math
import re

import pytest
from playwright.sync_api import expect

from nn.playground.controller import Controller
from nn.playground.settings.presets import PRESETS


def answer(sheet, number):
    sheet.locator("#number").fill(str(number))
    sheet.locator("#number").press("Enter")
    return sheet.locator("#reply").inner_text()


def test_a_link_opens_a_formulas_worksheet_and_a_weight_has_one_too(visit):
    page = visit("tab=formula&formula=w*x&values=w:3,x:7&worksheet=open")
    sheet = page.frame_locator("#practice-frame")
    sheet.locator("#begin").click()
    assert answer(sheet, 21).startswith("Right")
    assert "wrong operand" in answer(sheet, 7)  # for the gradient of x
    page.click("#new-numbers")
    sheet.locator("#begin").click()
    w, x = (float(page.input_value(f"#number-{k}")) for k in range(2))
    assert (w, x) != (3, 7) and answer(sheet, f"{w * x:.4g}").startswith("Right")
    sheet.locator("#number").press("Escape")
    expect(page.locator("#practice")).to_be_hidden()
    page.click("#try-formula")
    assert answer(sheet, f"{w:.4g}").startswith("Right")  # the sheet is where it was left
    page.click("#close-practice")
    for button in ("#tab-train", "#explain", "#try-weight"):
        page.click(button)
    expect(sheet.locator("#title")).to_contain_text("The gradient of W⁽¹⁾₁₁, on point 0")
    expect(page.locator("#new-numbers")).to_be_hidden()
    page.click("#close-practice")
    expect(page.locator("#practice")).to_be_hidden()


def test_progress_on_a_sheet_outlives_a_reload_and_stays_with_that_sheet(page, address):
    page.goto(f"{address}#tab=formula&formula=w*x&values=w:3,x:7&worksheet=open")
    sheet = page.frame_locator("#practice-frame")
    sheet.locator("#begin").click()
    assert answer(sheet, 21).startswith("Right")
    page.wait_for_function("() => sessionStorage.getItem('chainrule-practice')")
    page.reload()
    expect(sheet.locator("#title")).to_have_text("Question 2 of 3")
    expect(sheet.locator("#number")).to_be_focused()
    page.keyboard.type("3\n")
    expect(sheet.locator("#title")).to_have_text("Question 3 of 3")
    page.click("#close-practice")
    page.click("#try-formula")
    expect(sheet.locator("#number")).to_be_focused()
    page.keyboard.type("7\n")
    expect(sheet.locator("#reply")).to_contain_text("3 of 3 right first time")
    page.click("#new-numbers")
    sheet.locator("#begin").click()
    expect(sheet.locator("#title")).to_have_text("Question 1 of 3")


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_has_a_worksheet(preset):
    reply = Controller().handle({"type": "link", "link": f"preset={preset}&worksheet=open"})
    assert "notice" not in reply and "Question 1 of" in reply["worksheet"]


def test_new_numbers_suit_the_formula():
    controller = Controller()
    controller.handle({"type": "link", "link": "tab=formula&formula=log(a)*log(b)*sqrt(c)*relu(a-b)&worksheet=open"})
    for _ in range(10):
        assert "notice" not in controller.handle({"type": "new numbers"})
        values = dict(controller.settings.values)
        assert values["a"] > values["b"] > 0 and math.sqrt(values["c"]) != 1


def test_what_cannot_be_a_worksheet_says_why_and_stays_closed():
    for link, words in [("layers=12:tanh", "8 inputs or neurons"), ("tab=formula&formula=log(-x)", "log")]:
        reply = Controller().handle({"type": "link", "link": f"{link}&worksheet=open"})
        assert re.search(f"cannot be a worksheet.*{words}", reply["notice"])
        assert "worksheet" not in reply and "worksheet" not in reply["link"]
