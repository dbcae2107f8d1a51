"""Marks go into a copy of the teacher's own gradebook."""

import pytest

from autograd.grading import fill_gradebook

MARKS = """student,id,score,override
Ada Lovelace,101,0.85,
Wei Li,102,0.5,60%
Wei Li,103,1,
Zoë O'Neill,,,0.333
Ben Okri,105,,
"""
CANVAS = """\ufeffStudent,ID,SIS User ID,Week 3.1 (9),Week 3 (8),Total\r
    Points Possible,,,5.00,10.00,(read only)\r
"Li, Wei",103,0070,1.50,{2},101\r
"Li, Wei",102,0071,,{1},=1+1\r
"Lovelace, Ada",101,0072,EX,{0},\r
"O'Neill, Zoë",104,0073,,{3},\r
"Okri, Ben",105,0074,,EX,\r
"""


@pytest.fixture
def fill(tmp_path):
    def fill(export, marks=MARKS, encoding="utf-8", **options):
        (tmp_path / "export.csv").write_bytes(export.encode(encoding))
        (tmp_path / "marks.csv").write_text(marks, "utf-8")
        paths = (tmp_path / f"{name}.csv" for name in ("export", "marks", "upload"))
        result = fill_gradebook(*paths, **{"column": "Week 3", "out_of": 10} | options)
        assert (tmp_path / "export.csv").read_bytes() == export.encode(encoding)
        return result, (tmp_path / "upload.csv").read_bytes().decode(encoding)

    return fill


def test_canvass_export_changes_in_one_column_only(fill, capsys):
    result, upload = fill(CANVAS.format("EX", "2", "10.00", ""))
    assert upload == CANVAS.format("8.5", "6", "10", "3.33")
    assert (result.unmatched, result.no_score, result.changed) == (
        {},
        ["Ben Okri"],
        {"Ada Lovelace": "EX", "Wei Li 102": "2"},
    )
    assert "changed from 2: Wei Li 102" in capsys.readouterr().out


def test_a_name_in_two_columns_is_found_and_two_of_one_name_are_not_guessed(fill, capsys):
    moodle = "First name;Last name;ID number;Assignment: Week 3 (Real);Quiz\n"
    moodle += "Ada;Lovelace;007;{};7,5\nWei;Li;;-;\nWei;Li;;-;\n"
    result, upload = fill(moodle.format("-"))
    assert upload == moodle.format("8,5")
    assert list(result.unmatched.values()) == [
        *["it could be the gradebook's lines 3 and 4"] * 2,
        "no row has this name or ID",
    ]
    assert "not matched: Zoë O'Neill" in capsys.readouterr().out


def test_usernames_match_and_bytes_that_are_not_utf_8_stay(fill):
    blackboard = "Last Name\tUsername\tWeek 3 [Total Pts: 10 Score] |77\nMüller\tzm1\t{}\nBond\t007\t{}\n"
    marks = "student;id;score\nZ;ZM1;0,5\nJ;7;1"
    assert fill(blackboard.format("", ""), marks, "cp1252")[1] == blackboard.format(5, 10)


def test_columns_that_disagree_fill_nothing_until_one_is_chosen(fill):
    export, marks = "Row,Name,Week 3\n1,Ben,{}\n2,Ada,{}\n", "student,id,score\nAda,1,1\nBen,2,0"
    with pytest.raises(ValueError, match="pass match="):
        fill(export.format("", ""), marks)
    assert fill(export.format("", ""), marks, match="Name")[1] == export.format(0, 10)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"column": "Week 4"}, "no column 'Week 4'.*Week 3.1"),
        ({"column": "Week"}, r"Choose from 'Week 3.1 \(9\)', 'Week 3 \(8\)'"),
        ({"out_of": 0}, "out_of"),
        ({"match": "Email"}, "'Email' must name one column"),
        ({"marks": MARKS.replace("60%", "6")}, "line 3 .* has '6' under override"),
        ({"marks": "a,b\n1,2"}, "not a table of marks"),
        ({"encoding": "utf-16"}, "not CSV in UTF-8"),
    ],
)
def test_what_is_unclear_is_named_and_nothing_is_written(fill, tmp_path, options, words):
    with pytest.raises(ValueError, match=words):
        fill(CANVAS.format(*[""] * 4), **options)
    assert not (tmp_path / "upload.csv").exists()


def test_another_file_is_not_replaced(fill):
    export = CANVAS.format(*[""] * 4)
    assert fill(export) == fill(export)
    with pytest.raises(FileExistsError, match="Delete it"):
        fill(export, out_of=5)
