"""Each kind of exam question can be set, and worked in Python, on a phone, on paper and in an assignment."""

import csv
import pickle
import subprocess

import numpy as np
import pytest
from pytest import approx

from autograd.grading import Assignment
from tests.course import exams
from tests.references import AWKWARD_LABELS

each_exam = pytest.mark.parametrize("exam", exams.EXAMS)


def texts_for(sheet, answers):
    """What to type into each question's boxes."""
    by_name = {sheet.checker.finder.find(name): answer for name, answer in answers.items()}
    boxes = ([x] if isinstance(x, str) else np.ravel(x) for x in (by_name[q.name] for q in sheet.questions))
    return [[x if isinstance(x, str) else f"{x:.4g}" for x in own] for own in boxes]


@each_exam
def test_the_key_is_what_a_student_finds_without_the_engine(exam):
    sheet, answers = exam()
    marks = pickle.loads(pickle.dumps(sheet)).check(answers)
    assert marks.score == 1 and len(marks) == len(answers) and {mark.verdict for mark in marks.values()} == {"right"}
    key = {question.name: question.answer for question in sheet.questions}
    for name, answer in answers.items():
        if not isinstance(answer, str):
            assert np.array(key[marks[name].name]) == approx(np.array(answer), rel=1e-9)


@each_exam
def test_a_sheet_can_be_pickled_after_it_has_been_used(exam, tmp_path):
    sheet, answers = exam()
    wrong = {name: f"-({x})" if isinstance(x, str) else -np.array(x) for name, x in answers.items()}
    sheet.save(tmp_path / "sheet.html")
    marks = sheet.check(wrong)
    assert marks.score < 1 and str(pickle.loads(pickle.dumps(sheet)).check(wrong)) == str(marks)


@each_exam
@pytest.mark.parametrize("lazy", [0, 1, -1, 0.5, 2])
def test_one_number_in_every_box_earns_next_to_nothing(exam, lazy):
    sheet, _ = exam()
    marks = sheet.check({entry.name: lazy for entry in sheet.entries})
    assert marks.score <= (0.35 if exam is exams.circuit_of_gates and lazy == 0 else 0)  # one of its gradients is 0


def test_each_can_be_worked_on_a_phone(browser, tmp_path):
    with browser.new_context(viewport={"width": 360, "height": 640}) as context:
        page = context.new_page()
        for exam in exams.EXAMS:
            sheet, answers = exam()
            sheet.save(path := tmp_path / f"{exam.__name__}.html")
            page.goto(path.as_uri())
            page.keyboard.press("Enter")
            for text in (text for own in texts_for(sheet, answers) for text in own):
                box = page.evaluate("document.activeElement.getBoundingClientRect()")
                assert box["top"] >= 0 and box["bottom"] <= 640 and box["right"] <= 360, (exam, text)
                page.keyboard.insert_text(text)
                page.keyboard.press("Enter")
            assert page.inner_text("#reply").startswith(f"{len(answers)} of {len(answers)} right first time"), exam
            assert page.evaluate("document.body.scrollWidth") <= 360


def test_they_compile_inside_a_teachers_paper_and_only_the_keys_have_the_answers(tmp_path, program):
    (folder := tmp_path / "questions").mkdir()
    for k, exam in enumerate(exams.EXAMS):
        sheet, _ = exam()
        sheet.title, sheet.instructions = f"Frage {k}: 5% für δ₁", " ".join([*AWKWARD_LABELS, r"\undefined{ 重み"])
        sheet.save(folder / f"q {k}.tex" if k % 2 else folder / f"q_{k}.tex", key=folder / f"key{k}.tex")
    text = {}
    for name in ("q", "key"):
        parts = "".join(f"\\input{{questions/{file.name}}}\n" for file in sorted(folder.glob(f"{name}*.tex")))
        start = r"\documentclass{article}\usepackage{amsmath,graphicx}\begin{document}"
        (tmp_path / "paper.tex").write_text(f"{start}\n{parts}\\end{{document}}")
        subprocess.run([program("pdflatex"), "-halt-on-error", "paper"], cwd=tmp_path, check=True, capture_output=True)
        text[name] = subprocess.check_output([program("pdftotext"), "paper.pdf", "-"], cwd=tmp_path, text=True)
    assert text["q"].count("5% f") == len(exams.EXAMS) and "w5 = 0.7" in text["q"] and "undefined" in text["q"]
    for number in ("0.2024", "0.8854", "0.5822"):
        assert number in text["key"] and number not in text["q"]


def test_a_class_hands_in_formulas_and_matrices(browser, download, tmp_path):
    chosen = [exams.error_signals(), exams.in_matrices()]
    week = Assignment(lambda rng: [sheet for sheet, _ in chosen], ["Ada"])
    week.save(tmp_path / "week")
    assert week.mark(tmp_path / "week/teacher/answers.csv").scores == {"Ada": 1}
    html = (tmp_path / "week/students/Ada.html").read_text("utf-8")
    assert "0.885" not in html and "y − t" not in html and '"values":' not in html
    with browser.new_context() as context:
        page = context.new_page()
        page.goto((tmp_path / "week/students/Ada.html").as_uri())
        page.click("#onward")
        page.keyboard.type("-(t - y\n")
        assert "not closed, at character 8" in page.inner_text("#reply")
        page.keyboard.type(")\n")
        for name in ["∂L/∂y", "y", "y"]:
            page.get_by_label(name, exact=True).click()
        assert page.input_value("#number") == "∂L/∂y·y·y"
        page.keyboard.type("\n(y-t)y*y*x\n\n\n")
        for text in (text for own in texts_for(*chosen[1]) for text in own):
            page.keyboard.insert_text(text)
            page.keyboard.press("Enter")
        (tmp_path / "Ada.csv").write_bytes(download(page.locator("#save")))
    results = week.mark(tmp_path / "Ada.csv")
    formulas, matrices = results.marks["Ada"]
    assert [mark.verdict for mark in formulas.values()] == ["right", "wrong", "follows"] and matrices.score == 1
    assert "∂L/∂z = ∂L/∂y·y·(1 − y)" in results.feedback("Ada")


def test_everyone_may_have_the_same_formulas(tmp_path):
    week = Assignment(lambda rng: exams.deltas_of_a_network()[0], ["Ada", "Ben"])
    with open(tmp_path / "a.csv", "w", newline="", encoding="utf-8") as file:
        rows = [["Ben", week.versions["Ben"], name, x] for name, x in exams.deltas_of_a_network()[1].items()]
        csv.writer(file).writerows([["student", "version", "question", "answer"], *rows])
    assert week.mark(tmp_path / "a.csv").scores == {"Ben": 1}
