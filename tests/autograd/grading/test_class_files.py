"""Reading what was handed in, naming files, and writing marks."""

import csv
import io
import zipfile

import pytest

from autograd.grading import hand_ins
from autograd.grading.csv_files import as_cells, csv_bytes
from autograd.grading.downloads import open_download
from autograd.grading.hand_ins import open_hand_ins
from autograd.grading.names import file_name, file_names


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_a_folder_and_its_zip_give_the_same_files(tmp_path):
    files = {"a.csv": b"1", "b/c.csv": b"2", "d.zip": zipped({"e.csv": b"3"}), "__MACOSX/x": b"", ".DS_Store": b""}
    for name, content in files.items():
        (tmp_path / "week" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "week" / name).write_bytes(content)
    (tmp_path / "week/empty").mkdir()
    entries = {"week/": b"", "week/empty/": b""} | {f"week/{name}": content for name, content in files.items()}
    (tmp_path / "week.zip").write_bytes(zipped(entries))
    for source in ("week", "week.zip"):
        with open_download(tmp_path / source) as found:
            contents = {file.name: None if file.is_folder else file.read() for x in found for file in x.files}
        assert contents == {"a.csv": b"1", "b/c.csv": b"2", "d.zip/e.csv": b"3", "empty": None}


def test_a_file_that_is_too_large_or_damaged_is_refused_alone(tmp_path):
    content = zipped({"damaged": b"abc" * 99, "good": b"1", "large": b"0" * 10_000})
    (tmp_path / "a.zip").write_bytes(content[:38] + b"\xff\xff" + content[40:])
    with open_hand_ins(tmp_path / "a.zip") as (damaged, good, large):
        with pytest.raises(ValueError, match="large is larger than"):
            large.read(9_999)
        with pytest.raises(ValueError, match="damaged cannot be read"):
            damaged.read()
        assert good.read() == b"1"


def test_too_many_files_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(hand_ins, "MAX_FILES", 2)
    (tmp_path / "a.zip").write_bytes(zipped(dict.fromkeys("abc", b"")))
    with pytest.raises(ValueError, match="more than 2 files"), open_hand_ins(tmp_path / "a.zip"):
        pass


@pytest.mark.parametrize(
    ("student", "name"),
    [("李 明", "李 明"), ("a/b\\c:d", "a_b_c_d"), ("..", "_"), ("NUL", "_NUL"), ("con.x", "_con.x"), ("-rf. ", "rf")],
)
def test_a_file_name_is_valid_everywhere(student, name):
    assert file_name(student) == name


def test_file_names_differ_even_where_case_and_accents_are_stored_alike():
    students = ["Zoë", "Zoe\u0308", "ZOË", "Zoë (2)", "é" * 300, "é" * 301]
    names = file_names(students)
    assert len({name.casefold() for name in names.values()}) == 6 and len(names["é" * 301].encode()) < 120
    assert file_names(students[:2]).items() <= names.items()


def test_text_stays_text_and_numbers_stay_numbers():
    text = csv_bytes(map(as_cells, [["=a"], ["=1+1", " @x", "-2", "＝1", "a;=b", "Zoë", -0.5, None]])).decode(
        "utf-8-sig"
    )
    rows = list(csv.reader(text.splitlines()))
    assert rows == [["'=a"], ["'=1+1", "' @x", "'-2", "'＝1", "a;=b", "Zoë", "-0.5", ""]] and '"a;=b"' in text


def listed(tmp_path, files):
    (tmp_path / "all.zip").write_bytes(files if isinstance(files, bytes) else zipped(files))
    with open_download(tmp_path / "all.zip") as found:
        return [(x.student, x.id, x.late, [file.own_name for file in x.files], x.feedback_name) for x in found]


def test_canvas_names_each_file_for_its_student_and_numbers_one_that_is_sent_again(tmp_path):
    names = [
        "lovelaceada_101_5001_engine.py", "lovelaceada_101_5003_engine-1.py", "lovelaceada_101_5002_my_nn-2.py",
        "liwei_LATE_102_5004_part-1.py", "liwei_LATE_102_5005_part-2.py", "liwei_103_text.html",
        "anon_aB3xZ_5006_a.py", "by email.py",
    ]  # fmt: skip
    files = dict.fromkeys(names, b"") | {"müllerzoë_104_5007_work-1.zip": zipped({"a/b.py": b""})}
    assert listed(tmp_path, files) == [
        ("anon_aB3xZ", "anon_aB3xZ", "no", ["a.py"], "anon_aB3xZ_5006_feedback.txt"),
        ("liwei", "103", "no", ["a text entry"], ""),
        ("liwei", "102", "yes", ["part-1.py", "part-2.py"], "liwei_LATE_102_5005_feedback.txt"),
        ("lovelaceada", "101", "no", ["my_nn.py", "engine.py"], "lovelaceada_101_5003_feedback.txt"),
        ("müllerzoë", "104", "no", ["work.zip/a/b.py"], "müllerzoë_104_5007_feedback.txt"),
        ("by email", "", "", ["by email.py"], ""),
    ]


@pytest.mark.parametrize("between", ["_/", "/", "_"])  # before version 4.1, since then, and without folders
@pytest.mark.parametrize("folder", ["", "Week 3/"])
def test_moodles_file_and_text_are_one_student(tmp_path, between, folder):
    names = [f"Ada O'Neill_71_assignsubmission_{x}" for x in (f"file{between}a.py", f"onlinetext{between}text.html")]
    assert listed(tmp_path, {folder + name: b"" for name in names}) == [
        ("Ada O'Neill", "71", "", ["a.py", "text.html"], "Ada O Neill_71_assignsubmission_file_feedback.txt")
    ]
    assert listed(tmp_path, {names[0]: b""})[0][:2] == ("Ada O'Neill", "71")  # though it is the zip's only folder


def test_blackboards_latest_attempt_counts_and_its_receipt_gives_the_name(tmp_path):
    first, second = (f"Week_3_a_l1_attempt_2027-01-0{day}-10-00-00" for day in (1, 2))
    files = {f"{first}.txt": b"", f"{first}_old.py": b"", f"{second}_my_engine.py": b""}
    files |= {f"{second}.txt": "Name: Ada Lovelace (a_l1)\r\nAssignment: Week_3\r\n"}
    assert listed(tmp_path, files) == [("Ada Lovelace", "a_l1", "", ["a text entry", "my_engine.py"], "")]


def test_names_that_only_look_like_a_downloads_are_separate_students(tmp_path):
    files = dict.fromkeys(["hw_3_1_ada.py", "hw_3_2_ben.py", "2027_01_chen.py", "dee_12_34_final/a.py"], b"")
    assert [(student, id) for student, id, *_ in listed(tmp_path, files)] == [
        ("2027_01_chen", ""), ("dee_12_34_final", ""), ("hw_3_1_ada", ""), ("hw_3_2_ben", ""),
    ]  # fmt: skip


@pytest.mark.parametrize("stored", ["Zoe\u0308".encode(), "Zoë".encode(), "Zoë".encode("cp437")])
def test_a_name_is_read_from_a_zip_made_on_macos_or_windows(tmp_path, stored):
    content = zipped({"Q" * len(stored) + ".py": b""}).replace(b"Q" * len(stored), stored)  # with no flag for UTF-8
    assert listed(tmp_path, content)[0][0] == "Zoë"
