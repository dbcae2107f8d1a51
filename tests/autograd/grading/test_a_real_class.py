"""One page out, a course system's download in, and marks that keep the teacher's work."""

import csv
import html
import json
import shutil
import subprocess
from pathlib import Path

import pytest

import nn
from autograd.engine import Value
from autograd.grading import Assignment, fill_gradebook
from autograd.stepping import explain
from tests.autograd.grading.test_assignment import make
from tests.autograd.grading.test_class_files import zipped

CLASS = ["Ada Lovelace", "Ben Okri", "Zoë Weiß", "007", "Sam O'Neil"]


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    week = Assignment(make, CLASS, title="Week 3")
    week.folder = tmp_path_factory.mktemp("week")
    week.save(week.folder)
    return week


def hand_in(week, student, sign=1):
    """`sign` multiplies the last answer."""
    *first, last = week.sheets[student][0].questions
    answers = [*((q.name, q.answer) for q in first), (last.name, sign * last.answer)]
    lines = [f"{student},{week.versions[student]},{name.replace('∂', 'd')},{x}" for name, x in answers]
    return "\n".join(["student,version,question,answer", *lines])


def mark(week, folder, files):
    (folder / "download.zip").write_bytes(zipped(files))
    return week.mark(folder / "download.zip")


def rows_of(path, **options):
    return {row["student"]: row for row in csv.DictReader(path.read_text("utf-8-sig").splitlines(), **options)}


def edit(path, change, delimiter=","):
    """As a spreadsheet saves it: with no quotes, 7 for 007, and with semicolons, decimal commas."""
    rows = list(rows_of(path).values())
    change(rows)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        for row in rows:
            cells = {name: f"{float(x):g}" if x.replace(".", "", 1).isdigit() else x for name, x in row.items()}
            writer.writerow(
                {name: x.replace(".", ",") if delimiter == ";" and x[:2] == "0." else x for name, x in cells.items()}
            )


# ---- In


def test_a_canvas_download_gives_ids_lateness_and_feedback_for_its_bulk_upload(week, tmp_path):
    files = {
        "lovelaceada_101_11_Ada.csv": hand_in(week, CLASS[0]),
        "lovelaceada_101_12_Ada-1.csv": hand_in(week, CLASS[0], -1),
        "okriben_LATE_102_13_first try.csv": hand_in(week, CLASS[1], -1),
        "okriben_LATE_102_14_final.csv": hand_in(week, CLASS[1]),
        "weißzoë_103_15_photo.jpg": b"\xff\xd8",
    }
    results = mark(week, tmp_path, files)
    results.save(tmp_path / "marks.csv")
    rows = list(rows_of(tmp_path / "marks.csv").values())
    assert [(row["id"], row["late"], row["score"], row["status"]) for row in rows] == [
        ("101", "no", "0.9", "marked"), ("102", "yes", "1.0", "marked"), ("103", "no", "", "unreadable"),
        ("", "", "", "missing"), ("", "", "", "missing"),
    ]  # fmt: skip
    assert "latest counts" in rows[0]["notes"] and "later, and counts" in rows[1]["notes"]
    results.save_feedback(tmp_path / "feedback")
    text = (tmp_path / "feedback/lovelaceada_101_12_feedback.txt").read_text("utf-8")
    assert f"∂L/∂w = ∂L/∂m·x = {week.sheets[CLASS[0]][0].questions[-2].answer:.4g}·" in text and "\n  z =" not in text


@pytest.mark.parametrize("has_own", [True, False])
@pytest.mark.parametrize(
    "name",
    ["{1}{0}_10{2}_1{2}_a.csv", "{0} {1}_{2}_assignsubmission_file/a.csv", "{0} {1}/a.csv"],
)
def test_a_file_that_bears_another_name_is_the_uploaders_problem(week, tmp_path, name, has_own):
    files = {name.format("ben", "okri", 2): hand_in(week, CLASS[0], -1), "007.csv": hand_in(week, "007")}
    files |= {name.format("ada", "lovelace", 1): hand_in(week, CLASS[0])} if has_own else {}
    results = mark(week, tmp_path, files)
    assert results.scores.get(CLASS[0]) == (1 if has_own else None)
    assert [(problem.kind, problem.student) for problem in results.problems] == [("other student", "Ben Okri")]


def test_a_class_that_is_listed_by_first_names_or_by_ids_is_protected_too(tmp_path):
    for students in (["Ada", "Ben"], ["101", "102"]):
        week = Assignment(make, students)
        files = {
            "lovelaceada_101_1_a.csv": hand_in(week, students[0]),
            "okriben_102_2_a.csv": hand_in(week, students[0], -1),
        }
        results = mark(week, tmp_path, files)
        assert results.scores == {students[0]: 1} and [problem.student for problem in results.problems] == students[1:]


def test_an_id_that_equals_a_listed_number_by_chance_takes_nobodys_score(tmp_path):
    week = Assignment(make, ["11", "12", "13"])
    files = {
        f"Name {k}_{id}_assignsubmission_file/a.csv": hand_in(week, k) for k, id in [("11", 12), ("12", 70), ("13", 71)]
    }
    assert mark(week, tmp_path, files).scores == dict.fromkeys(week.sheets, 1)


def test_a_student_who_mistypes_their_id_does_not_give_a_classmate_their_grade(tmp_path):
    week, paths = Assignment(make, ["0042", "0043", "0044"]), [tmp_path / f"{x}.csv" for x in ("export", "marks", "up")]
    folder = "{}_assignsubmission_file_/a.csv".format
    files = {folder("Ada Lovelace_71"): hand_in(week, "0042"), folder("Ben Okri_72"): hand_in(week, "0044")}
    mark(week, tmp_path, files).save(paths[1])
    paths[0].write_text("First,Last,ID number,Week 3\nAda,Lovelace,0042,\nBen,Okri,0043,\nChen,Wei,0044,\n")
    result = fill_gradebook(*paths, column="Week 3", out_of=10)
    assert result.filled == ["0042"] and "lines 3 and 4" in result.unmatched["0044"]
    with pytest.raises(OSError, match="ID 72 handed in, and now ID 73"):
        mark(week, tmp_path, {folder("Chen Wei_73"): hand_in(week, "0044")}).save(paths[1])


def test_an_uploader_who_is_not_listed_under_that_name_is_pointed_out(week, tmp_path):
    results = mark(week, tmp_path, {"okribenjamin_102_1_a.csv": hand_in(week, CLASS[0])})
    assert results.scores == {CLASS[0]: 1} and "handed in by okribenjamin" in str(results)


def test_an_older_download_does_not_undo_a_later_attempt_and_paper_leaves_it_late(week, tmp_path):
    for name, sign in [("lovelaceada_LATE_101_9_a.csv", 1), ("lovelaceada_101_5_a.csv", -1), ("paper.csv", 1)]:
        results = mark(week, tmp_path, {name: hand_in(week, CLASS[0], sign)})
        results.save(tmp_path / "marks.csv")
        results.save_feedback(tmp_path / "feedback")
        row = rows_of(tmp_path / "marks.csv")[CLASS[0]]
        assert (row["score"], row["id"], row["late"]) == ("1.0", "101", "yes")
        assert [file.name for file in tmp_path.glob("feedback/love*")] == ["lovelaceada_LATE_101_9_feedback.txt"]


def test_blackboards_receipts_are_not_hand_ins(week, tmp_path):
    files = {}
    for day, sign in [(1, -1), (2, 1)]:
        start = f"Week 3_al1_attempt_2027-01-0{day}-10-00-00"
        files |= {f"{start}.txt": "Name: Ada Lovelace (al1)\n", f"{start}_a.csv": hand_in(week, CLASS[0], sign)}
    results = mark(week, tmp_path, files)
    assert results.scores == {CLASS[0]: 1} and not results.problems and "latest of 2 attempts" in str(results)


def test_an_answer_that_is_not_in_utf_8_makes_its_file_unreadable(week, tmp_path):
    results = mark(week, tmp_path, {"a.csv": (hand_in(week, CLASS[0]) + "×10^0").encode("cp1252")})
    assert not results.scores and "line 11 is not in UTF-8" in results.feedback(CLASS[0])


# ---- The marks


@pytest.mark.parametrize("delimiter", [",", ";"])
def test_marking_again_updates_only_those_marked_now_and_keeps_what_the_teacher_wrote(week, tmp_path, delimiter):
    path, feedback = tmp_path / "marks.csv", tmp_path / "feedback"
    results = mark(week, tmp_path, {f"{k}.csv": hand_in(week, CLASS[k], -1) for k in (0, 1, 3)})
    results.save(path)
    results.save_feedback(feedback)

    def change(rows):
        rows[0] |= {"score": "0.95", "comment": "=B2"}
        rows[1] |= {"override": "0.5", "comment": "seen"}
        rows.append({"student": "A visitor", "score": "0.25"})
        rows.insert(1, rows.pop(3))

    edit(path, change, delimiter)
    before = rows_of(path, delimiter=delimiter)
    late = mark(week, tmp_path, {f"{k}.csv": hand_in(week, CLASS[k]) for k in (1, 2, 3)})
    for _ in range(2):
        late.save(path)
        late.save_feedback(feedback)
    after = rows_of(path, delimiter=delimiter)
    assert list(after) == list(before) and all(after[x] == before[x] for x in (CLASS[0], "A visitor"))
    assert [float(after[x]["score"].replace(",", ".")) for x in (*CLASS[1:3], "7")] == [1, 1, 1]
    assert all(after[CLASS[1]][name] == before[CLASS[1]][name] != "" for name in ("override", "comment"))
    assert [(feedback / f"{x}.txt").read_text("utf-8").count("Score 100%") for x in CLASS[:4]] == [0, 1, 1, 1]
    assert "Score 90%" in (feedback / f"{CLASS[0]}.txt").read_text("utf-8")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda rows: rows[0].update(score="0.95"), "line 2 has '0.95' under score.*override"),
        (lambda rows: rows[0].update(notes="was ill"), "'was ill' under notes"),
        (lambda rows: rows[3].update(version="v0123456789"), "another assignment"),
        (lambda rows: rows.append(rows[0]), "which row is that of 'Ada Lovelace'"),
        (lambda rows: [row.pop("status") for row in rows], "other marks"),
    ],
)
def test_nothing_is_written_if_something_would_be_lost(week, tmp_path, change, words):
    results, path = mark(week, tmp_path, {"a.csv": hand_in(week, CLASS[0])}), tmp_path / "marks.csv"
    results.save(path)
    edit(path, change)
    before = path.read_bytes()
    with pytest.raises(OSError, match=words):
        results.save(path)
    assert path.read_bytes() == before


def test_a_table_that_was_moved_is_replaced_only_where_it_would_not_change(week, tmp_path):
    first, second = (mark(week, tmp_path, {"a.csv": hand_in(week, CLASS[0], sign)}) for sign in (-1, 1))
    first.save(tmp_path / "marks.csv")
    moved = (tmp_path / "marks.csv").rename(tmp_path / "moved.csv")
    with pytest.raises(OSError, match="may be your own edit"):
        second.save(moved)
    first.save(moved)
    second.save(moved)
    assert rows_of(moved)[CLASS[0]]["score"] == "1.0"


def test_a_folder_its_hand_ins_and_its_marks_in_format_1_still_work(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("class-v1.zip"), tmp_path)
    week = Assignment(make, ["Ada", "Zoë", "Ben", "Chen"], title="Week 3")
    with pytest.raises(FileExistsError, match="already set"):
        Assignment(make, ["Ada", "Zoë", "Ben"], seed=1).save(tmp_path / "week3")
    week.save(tmp_path / "week3")
    (tmp_path / "export.csv").write_text("Name,Week 3\nZoë,\nAda,\n", "utf-8")
    fill_gradebook(*(tmp_path / f"{x}.csv" for x in ("export", "marks", "upload")), column="Week 3", out_of=10)
    assert (tmp_path / "upload.csv").read_text("utf-8") == "Name,Week 3\nZoë,10\nAda,9\n"

    (tmp_path / "handed-in/late.csv").write_text(hand_in(week, "Ben"))
    results = week.mark(tmp_path / "handed-in")
    results.save(tmp_path / "marks.csv")
    results.save_feedback(tmp_path / "feedback")
    assert [(row["score"], row["marks"]) for row in rows_of(tmp_path / "marks.csv").values()] == [
        ("0.9", "9"), ("1.0", "10"), ("1.0", ""), ("", ""),
    ]  # fmt: skip
    assert "Score 100%" in (tmp_path / "feedback/Ben.txt").read_text("utf-8")


# ---- Out


def test_a_student_opens_the_class_page_by_name_and_hands_in_a_file_or_its_text(week, browser, download, tmp_path):
    text = (week.folder / "class.html").read_text("utf-8")
    assert not any(word in text for word in ("Lovelace", "Okri", "Weiß"))
    with browser.new_context(viewport={"width": 390, "height": 740}) as context:
        page = context.new_page()
        page.goto((week.folder / "class.html").as_uri())
        page.fill("#name", "Sam O’Neil")  # as a phone types it
        page.keyboard.press("Enter")
        page.wait_for_selector("#onward")
        page.reload()
        page.fill("#name", "Zoe Weiss")
        page.keyboard.press("Enter")
        assert "Nobody is listed that way" in page.inner_text("#unknown")
        page.fill("#name", " zoe\u0308  weiß ")
        page.keyboard.press("Enter")
        page.click("#onward")
        for question in week.sheets[CLASS[2]][0].questions:
            page.keyboard.insert_text(f"{2 * question.answer:.6g} / 2×10^0")
            page.keyboard.press("Enter")
        content = download(page.locator("#save"))
        assert "Saved" not in page.inner_text("#reply")
        copied = page.input_value("#to-copy")
    pasted = f"<h1>Week 3</h1><p>Sorry: {html.escape(copied[:70])}<br>\n<span>{copied[70:]}</span>&nbsp;</p>"
    for name, entry in [
        ("a.csv", content),
        ("weißzoë_103_text.html", pasted),
        ("Zoë Weiß_3_assignsubmission_onlinetext_/onlinetext.html", pasted),
        ("Week 3_zw_attempt_2027-01-02-10-00-00.txt", f"Name: Zoë Weiß (zw)\n\nSubmission Field:\n{pasted}"),
    ]:
        results = mark(week, tmp_path, {name: entry})
        assert results.scores == {CLASS[2]: 1} and not results.problems
    cut = mark(week, tmp_path, {"weißzoë_103_text.html": copied[:-9]})
    assert not cut.scores and "cut short" in cut.feedback(CLASS[2])


def test_the_class_page_gives_each_student_the_same_sheets_as_their_own_page(browser, tmp_path):
    def two_sheets(rng):
        network = nn.MLP(2, [rng.randint(1, 3), 1], "tanh", seed=rng)
        return [make(rng), nn.worksheet(network, [rng.choice([0.5, -12.25]), 2], 1, lr=0.1)]

    Assignment(two_sheets, list("abcd")).save(tmp_path)
    with browser.new_page() as page:
        for student in "abcd":
            page.goto((tmp_path / f"students/{student}.html").as_uri())
            own = json.loads(page.text_content("#data"))
            page.goto((tmp_path / "class.html").as_uri())
            page.fill("#name", student)
            page.click("#open")
            page.wait_for_selector("#onward")
            assert json.loads(page.text_content("#data")) == own


def test_with_scripts_off_every_page_says_to_download_it(week, browser, tmp_path):
    model = nn.Neuron(2, "tanh", seed=0)
    explain(Value(2) * Value(3)).save(tmp_path / "steps.html")
    week.sheets["007"][0].save(tmp_path / "practice.html")
    history = nn.fit(model, [[0, 1], [1, 0]], [0, 1], epochs=2)
    nn.plots.animate(nn.plots.decision_regions, model, [[0, 1], [1, 0]], [0, 1], history, frames=2).save(
        tmp_path / "animation.html"
    )
    with browser.new_page() as page:
        for file in [week.folder / "class.html", week.folder / "students/007.html", *tmp_path.iterdir()]:
            for sandbox, is_shown in [("", True), ("allow-scripts", False)]:
                page.set_content(f'<iframe sandbox="{sandbox}" srcdoc="{html.escape(file.read_text("utf-8"))}">')
                notice = page.frames[1].get_by_text("Download it, and open it in a browser")
                notice.wait_for(state="visible" if is_shown else "detached")


def test_a_name_that_the_fonts_cannot_show_is_not_printed_as_boxes_or_backwards(tmp_path, pdftotext):
    week = Assignment(make, ["Дарья Nguyễn", "สมชาย", "محمد علي"])
    with pytest.warns(UserWarning, match="student 2 is สมชาย; student 3 is محمد علي"):
        week.save(tmp_path)
    text = subprocess.check_output([pdftotext, tmp_path / "print.pdf", "-"], encoding="utf-8")
    assert "Дарья" in text and "م" not in text and text.count("cannot show") == 2
    assert "student 3 of the class list" in text and all(version in text for version in week.versions.values())
