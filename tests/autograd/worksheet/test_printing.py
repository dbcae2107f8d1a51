"""A worksheet and its key on paper."""

import subprocess

import numpy as np
import pytest
from PIL import Image

import nn
from autograd.cli import main
from autograd.drawing import draw
from autograd.engine import Value
from autograd.functions import total
from autograd.worksheet import worksheet
from tests.autograd.drawing.test_blanks import graph


@pytest.fixture
def text_of(pdftotext):
    return lambda path: " ".join(subprocess.check_output([pdftotext, "-layout", path, "-"], text=True).split())


def test_a_sheet_asks_and_its_key_answers_whatever_is_in_grad(tmp_path, text_of, program):
    weight, x = Value(3.5), Value(2)
    z = weight * x
    L = (z - 1.25) ** 2
    weight.grad = 1000
    worksheet(L, tmp_path / "sheet.pdf", key=tmp_path / "key.pdf", title=r"Week 3: $x$ \alpha")
    sheet, key = text_of(tmp_path / "sheet.pdf"), text_of(tmp_path / "key.pdf")
    assert all(words in sheet and words in key for words in ("z = weight·x", "weight = 3.5", r"$x$ \alpha"))
    assert all(words in key and words not in sheet for words in ("= 11.5·2 = 23", "33.06", "5.75"))
    assert weight.grad == 1000 and not L.has_grad
    subprocess.run([program("pdftoppm"), "-r", "40", "-png", tmp_path / "sheet.pdf", tmp_path / "page"], check=True)
    [page] = (np.asarray(Image.open(file).convert("RGB")) for file in tmp_path.glob("page*"))
    assert np.ptp(page, axis=2).max() == 0 and page.min() == 0  # black and white


def test_a_sheet_gives_enough_digits_and_no_weight_that_has_moved(tmp_path, text_of):
    p, q = Value(1), Value(1.00004)
    L = (q - p) * 1000
    p.data = 77
    worksheet(L, tmp_path / "s.pdf")
    assert "q = 1.00004" in text_of(tmp_path / "s.pdf")
    assert "now 77" in draw(L).source and "now" not in draw(L, blank="gradients").source


def test_the_command_makes_them(tmp_path, text_of, monkeypatch):
    monkeypatch.chdir(tmp_path)
    main(
        [
            "L = max(a, b, 1)*atan(b)",
            "a=3",
            "b=2",
            "--worksheet",
            "s.pdf",
            "--key",
            "k.pdf",
            "--blank",
            "all",
            "-o",
            "g.dot",
        ]
    )
    assert "= 0.6" in text_of("k.pdf") and "0.6" not in text_of("s.pdf")
    assert "3.321" not in (tmp_path / "g.dot").read_text("utf-8")


def test_what_cannot_be_a_worksheet_is_refused_before_writing(tmp_path):
    sheet, long = tmp_path / "s.pdf", Value(1)
    for _ in range(40):
        long = long.sin()
    for y, key, message in [
        (graph(), sheet, "different files"),
        (graph(), tmp_path / "k.png", "end it in .pdf"),
        (nn.MLP(9, [9, 1])([0] * 9), None, "up to 60 nodes"),
        (nn.Neuron(9)([0] * 9), None, "up to 8 terms"),
        (long, None, "too large"),
    ]:
        with pytest.raises(ValueError, match=message):
            worksheet(y, sheet, key)
    assert not list(tmp_path.iterdir())


def pages(path, program, dpi=50):
    subprocess.run([program("pdftoppm"), "-r", str(dpi), "-png", path, path.with_suffix("")], check=True)
    return [Image.open(file) for file in sorted(path.parent.glob(f"{path.stem}-*.png"))]


def test_the_key_shows_the_answers_and_nothing_on_the_sheet_depends_on_them(tmp_path, program):
    def pixels(name):
        return [page.tobytes() for page in pages(tmp_path / name, program)]

    for name, L in [("a", graph()), ("b", graph(2.345e6, -5))]:
        worksheet(L, tmp_path / f"sheet{name}.pdf", key=tmp_path / f"key{name}.pdf")
    assert pixels("sheeta.pdf") == pixels("sheetb.pdf") and pixels("keya.pdf") != pixels("keyb.pdf")


def test_a_2_3_1_network_is_vector_art_on_one_upright_page(tmp_path, program, text_of):
    sheet = nn.worksheet(nn.MLP(2, [3, 1], "tanh", seed=0), [0.5, -1.5], 1, lr=0.1, path=tmp_path / "s.pdf")
    [page] = pages(tmp_path / "s.pdf", program)
    ink = np.asarray(page.convert("L")) < 255
    assert page.height > page.width and not (
        ink[:20].any() or ink[-20:].any() or ink[:, :20].any() or ink[:, -20:].any()
    )
    assert b"/Image" not in (tmp_path / "s.pdf").read_bytes().replace(b"/ImageB /ImageC /ImageI", b"")
    text = text_of(tmp_path / "s.pdf")
    assert text.count("W, b") == 2 and text.count("= ____") == 26 and len(sheet.questions) == 26 + 13
    assert not set(text) & set("⁽₁")  # the names are typeset


@pytest.mark.parametrize(
    ("blank", "asked", "not_asked"), [("values", "forwards", "backwards"), ("gradients", "backwards", "forwards")]
)
def test_the_instructions_ask_only_for_what_is_blank(blank, asked, not_asked, tmp_path, text_of):
    worksheet(graph(), tmp_path / "s.pdf", blank=blank)
    text = text_of(tmp_path / "s.pdf")
    assert f"Work {asked}" in text and f"Work {not_asked}" not in text


def test_the_teachers_words_are_printed_as_typed(tmp_path, text_of):
    worksheet(graph(), tmp_path / "s.pdf", instructions="Due $5 <b>\nNo calculators.")
    assert "Due $5 <b> No calculators." in text_of(tmp_path / "s.pdf")


def test_a_long_key_continues_on_another_page_and_loses_no_step(tmp_path, text_of):
    sheet = worksheet(total([Value(k) * Value(k + 1) for k in range(2, 8)]), tmp_path / "s.pdf", tmp_path / "k.pdf")
    working = text_of(tmp_path / "k.pdf").partition("Working")[2]
    assert len(sheet.questions) == 25 and all(f"= {q.answer:g}" in working for q in sheet.questions)


def test_a_sheet_is_saved_as_the_same_page_every_time(tmp_path):
    pages = set()
    for _ in range(6):
        worksheet(total([Value(k + 1, name) for k, name in enumerate("abcde")]), tmp_path / "sheet.html")
        pages.add((tmp_path / "sheet.html").read_bytes())
    assert len(pages) == 1


def test_a_gradient_is_asked_for_as_a_fraction_even_if_the_results_name_has_a_space(tmp_path):
    y = Value(2, "w") ** 2
    y.label = "my loss"
    worksheet(y, tmp_path / "q.tex", ask="gradients")
    assert r"\frac{\partial" in (tmp_path / "q.tex").read_text("utf-8")
