"""Every line is used, or is listed with the reason, or the file is refused by line."""

import csv
import random

import numpy as np
import pandas as pd
import pytest

from nn.datasets import columns, table_finder

HEADER, BODY = "name,height,mass\n", "Ann,160,55\nBo,172,70\nCy,181,85\nDi,167,62\n"


@pytest.mark.parametrize("gap", ["", "\n", "\nSecond class\n"])
@pytest.mark.parametrize("top", ["x,y\n", "x,y\ns,m\n"])
def test_pasted_blocks_give_all_their_rows(read, gap, top):
    first, second = ("".join(f"{k},{k * k}\n" for k in ks) for ks in (range(3), range(3, 11)))
    table = read(top + first + gap + top + second)
    assert table.y.tolist() == [k * k for k in range(11)] and "the header again" in table.why_skipped.values()


@pytest.mark.parametrize(("second", "message"), [("y,x", "line 5 is the header again"), ("a,b", "line 5, y: 'b'")])
def test_a_block_with_other_columns_is_refused(read, second, message):
    with pytest.raises(ValueError, match=message):
        read(f"x,y\n1,2\n3,4\n\n{second}\n5,6\n7,8\n9,1\n2,3\n")


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("wing,kind\n21,gull\n58,swan\n,swan\n", 4),
        ("wing,kind\n21,gull\n58,swan\n,tern\n", 4),
        ("kind,wing\ngull,21\nswan,58\ngull,20\nswan\n", 5),
        ("kind,wing\ngull,21\nswan,58\ngull,20\nswan,60\ntern,\n", 6),
        ("?,?,1.5\n1,2,2.5\n3,4,3.5\n", 1),
        ("?,?,tern\n1,2,gull\n3,4,swan\n", 1),
        (",,1.5\n1,2,2.5\n3,4,3.5\n", 1),
        ("x,y\n1,2\n3,4\nn/a,2\n", 4),
        ("x,y\n?,?\n1,2\n3,4\n", 2),
    ],
)
def test_an_example_with_gaps_is_not_taken_for_a_note_or_a_header(read, text, line):
    with pytest.raises(ValueError, match=f"line {line}, .*missing"):
        read(text)
    assert read(text, skip_missing=True).skipped == [line]


def test_a_word_in_the_first_example_is_not_taken_for_units(read):
    with pytest.raises(ValueError, match="line 2, mass: 'absent'"):
        read(HEADER + "Ed,absent,absent\n" + BODY, header_line=1)


def test_a_header_of_numbers_is_listed_and_can_be_overruled(read):
    text = "0,1\n0.5,1.65\n1,2.72\n"
    assert "header=False" in read(text).why_skipped[1] and len(read(text, header=False).y) == 3
    assert read("1,2,3\n4,5,6\n", header=True).inputs == ["1", "2"]
    assert len(read("1950,2000\n2100,2500\n").y) == 2


def test_the_lines_of_any_mixture_are_all_accounted_for(read):
    rng = random.Random(0)
    for _ in range(150):
        count = rng.randint(6, 40)
        frame = pd.DataFrame({"x": [rng.randint(1, 999) / 10 for _ in range(count)], "y": range(100, 100 + count)})
        frame.insert(rng.randint(0, 1), "kind", [["gull", "mute swan", "tern"][k % 3] for k in range(count)])
        delimiter, decimal = rng.choice([",.", ";,", "\t.", "\t,", "|."])
        header, *rows = frame.to_csv(index=False, sep=delimiter, decimal=decimal).splitlines()
        total = {"kind": "Total", "x": "", "y": str(frame.y.sum())}
        units = {"kind": "", "x": "cm", "y": "g"}
        title = rng.choice([[], ["Birds"], ["Birds, 2024", ""], ["# By the lake"]])
        top = [header, *rng.choice([[], [delimiter.join(units[name] for name in frame)]])]
        middle = rng.choice([[], [""], top, ["", *top], ["# after lunch"]])
        foot = rng.choice([[], ["Source: our count"], [delimiter.join(total[name] for name in frame), "", "The end"]])
        lines = [*title, *top, *rows[:3], *middle, *rows[3:], *foot]
        table = read("\n".join(lines))
        assert table.y.tolist() == frame.y.tolist() and table.X[:, table.inputs.index("x")].tolist() == [*frame.x]
        unused = [k for k, line in enumerate(lines, 1) if line and line not in rows and k != len(title) + 1]
        assert table.skipped == unused


@pytest.mark.parametrize(
    ("header", "body"),
    [
        ("time,temperature", "0,90\n1,82\n2,75\n"),
        ("cup,feels", "tin,hot\nclay,warm\ntin,hot\nclay,warm\n"),
        ('"time","temperature"', '"1",0,90\n"2",1,82\n"3",2,75\n'),
    ],
)
def test_two_possible_headers_are_refused_until_the_line_is_given(read, header, body):
    text = f"Cooling of water, lab 3\n{header}\n{body}"
    with pytest.raises(ValueError, match="line 1 or line 2 .*header_line=1 or header_line=2"):
        read(text)
    table, clean = read(text, header_line=2), read(f"{header}\n{body}")
    assert (table.inputs, table.X.tolist(), table.y.tolist()) == (clean.inputs, clean.X.tolist(), clean.y.tolist())
    assert table.why_skipped == {1: "a title or a note above the table"}


def test_the_first_of_two_possible_headers_has_the_second_as_its_units(read):
    table = read("time,heat\nseconds,Celsius\n0,90\n1,82\n", header_line=1)
    assert (table.inputs, table.why_skipped) == (["time"], {2: "units under the header"})


def test_an_empty_line_sets_a_title_apart(read):
    assert read("Cooling of water, lab 3\n\ntime,heat\n0,90\n1,82\n").inputs == ["time"]


def test_nothing_above_the_header_line_is_taken_for_the_table(read):
    table = read("1;2;3\n" * 300 + "x,y\n1,2\n3,4\n", header_line=301)
    assert (table.X.tolist(), table.skipped) == ([[1], [3]], list(range(1, 301)))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"header_line": 0}, "at least 1"),
        ({"header_line": 2}, "line 2 cannot be the header"),
        ({"header_line": 99}, "line 99 cannot be the header"),
        ({"header_line": 4}, "no rows"),
        ({"header_line": 1, "header": False}, "header=False"),
    ],
)
def test_a_header_line_that_cannot_be_is_refused(read, options, message):
    with pytest.raises(ValueError, match=message):
        read("x,y\n\n1,2\n3,4\n", **options)


@pytest.mark.parametrize("delimiter", [" ", ",", "\t", ";"])
@pytest.mark.parametrize(("quote", "names"), [('"', "123"), ('"', ["Fiat 128", "Valiant", "Merc"]), ("", "123")])
def test_a_header_that_is_one_cell_short_as_in_r_leaves_out_the_row_names(read, delimiter, quote, names):
    rows = [[f"{quote}{name}{quote}", x, y] for name, x, y in zip(names, ["5.1", "4.9", "6"], "787")]
    table = read("\n".join(map(delimiter.join, [[f"{quote}x{quote}", f"{quote}y{quote}"], *rows])))
    assert (table.inputs, table.X.tolist(), table.y.tolist()) == (["x"], [[5.1], [4.9], [6]], [7, 8, 7])
    assert list(table.left_out) == ["column 1"]


@pytest.mark.parametrize("text", ["name,age\nLee,Ann,34\nYu,Bo,20\n", "name age\nAnn Lee 34\nBo Yu 20\n"])
def test_a_cell_that_was_split_is_not_taken_for_a_row_name(read, text):
    with pytest.raises(ValueError, match="line 2 has 3 cells"):
        read(text)


@pytest.mark.parametrize(
    ("text", "X"),
    [
        ("Lab 3, 2024\n\n$4,360  1  6931\n$8,796  0  5724\n$5,651  1  4789\n", [[4360, 1], [8796, 0], [5651, 1]]),
        ("Lab 3, 2024\n\n1,528;1;1\n1,859;1;0\n8,812;0;1\n", [[1.528, 1], [1.859, 1], [8.812, 0]]),
        (
            'a day n\n7,062.22 "Jan 19" 6\n5,112.96 "Jan 27" 8\n1,382.80 "Jan 9" 2\n',
            [[7062.22], [5112.96], [1382.8]],
        ),
        ("Jan 5,120\nJan 5,130\nJan 6,110\nJan 6,150\n", [[0], [0], [1], [1]]),
    ],
)
def test_a_comma_in_a_title_or_in_numbers_does_not_make_it_the_delimiter(read, text, X):
    assert read(text).X.tolist() == X


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize("top", ["", "id,x,y\n", "A title\n\n,x,y\n", "id,x,y\n,m,kg\n"])
@pytest.mark.parametrize("form", ["{:.0f}", "{:.2f}", "{:.3f}", " {:.1e} "])
@pytest.mark.parametrize("end", ["", "\n\n", "4,NA,1\n", "4,inf,1\n", "\n4,5,1\n", "Total,,20\n", "780,,20\n", "4,1\n"])
def test_a_long_table_of_numbers_is_read_as_if_cell_by_cell(read, monkeypatch, delimiter, top, form, end):
    text = top + "".join(f"{k},{form.format(100 + k * k / 7)},{k % 2}\n" for k in range(40)) + end
    assert_read_as_if_cell_by_cell(read, monkeypatch, text.replace(",", delimiter), classes=True)


def test_a_late_cell_settles_that_the_commas_above_it_mark_thousands(read):
    table = read("x;y\n" + "1,200;0\n" * 30 + "1,234,567;1\n")
    assert table.X[[0, -1], 0].tolist() == [1200, 1234567] and not table.remarks


def assert_read_as_if_cell_by_cell(read, monkeypatch, text, **options):
    def result():
        try:
            table = read(text, skip_missing=True, **options)
        except ValueError as error:
            return str(error)
        return table.X.tolist(), table.y.tolist(), repr(table)

    at_once = result()
    with monkeypatch.context() as patch:
        patch.setattr(columns, "_plain_numbers", lambda text: np.empty(0))
        patch.setattr(columns, "form_of", lambda text: text)
        patch.setattr(table_finder, "form_of", lambda text: text)
        patch.setattr(table_finder, "ROWS_AT_A_TIME", 1)
        assert at_once == result(), text


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("cell", ["a", "", " a b ", "\u00a05", "5\u200b", '"a;b,c"', '" a"'])
def test_lines_are_split_as_the_csv_module_splits_them(delimiter, end, cell):
    lines = [delimiter.join(row) + end for row in (["x", cell], [], ["", ""], [cell, "1", cell])]
    rows = [[x.strip(" \u00a0\u200b") for x in row] for row in csv.reader(lines, delimiter=delimiter)]
    found = {line: row.split(columns.SEPARATOR) for line, row in table_finder.split(lines, delimiter).items()}
    assert found == {1: rows[0], 4: rows[3]}


@pytest.mark.parametrize("rows", [99, 100, 101, 350])
def test_a_long_table_keeps_its_rows_in_order(read, rows):
    frame = pd.DataFrame(np.random.default_rng(rows).normal(size=(rows, 3)), columns=["a", "b", "y"])
    table = read(frame.to_csv(index=False, sep=";", decimal=","))
    assert np.column_stack([table.X, table.y]).tolist() == frame.to_numpy().tolist()


CELLS = [
    lambda r: str(r.randrange(50)),
    lambda r: f"{r.uniform(0, 9):.2f}",
    lambda r: f"{r.uniform(1, 9):.3f}",
    lambda r: f'"{r.uniform(1, 9):.2f}"',
    lambda r: f'"{r.randrange(1, 9)},{r.randrange(100, 999)}"',
    lambda r: f'"${r.uniform(0, 3000):,.2f}"',
    lambda r: r.choice(["cat", "dog", " emu "]),
    lambda r: r.choice(["yes", "no", "no", "no", "no", ""]),
    lambda r: r.choice(['"Lee, Ann"', '"Bo ""B"" Yu"']),
    lambda r: r.choice(["1", "2", "3", "4.5", "NA"]),
    lambda r: r.choice([f"{r.uniform(0, 9):.2f}"] * 20 + ["", "NA", " ? ", "nan", "-", "."]),
    lambda r: f"Person {r.randrange(1000)}",
]
ODD_CELLS = ["", "NA", '"0,5"', "0.5", "1_0", ' "cat"', '"a\nb"', "# cat", "Source: us", "Total", "Mean", "7 kg", 'a"b']
ODD_CELLS += ["-nan", "inf", "1e999"]


@pytest.mark.parametrize("seed", range(150))
def test_a_long_mixed_table_is_read_as_if_cell_by_cell(read, monkeypatch, seed):
    r = random.Random(seed)
    kinds = r.choices(CELLS, k=r.randint(1, 3)) + r.choices(CELLS[:3], k=r.randint(1, 2))
    r.shuffle(kinds)
    names = [r.choice([f"x{k}", f"x{k}", f"x{k}", str(2020 + k)]) for k in range(len(kinds))]
    rows = [[kind(r) for kind in kinds] for _ in range(45)]
    for _ in range(r.randint(0, 2)):
        r.choice([rows[-1], r.choice(rows[20:])])[r.randrange(len(kinds))] = r.choice(ODD_CELLS)
    if r.random() < 0.2:
        rows.insert(30, r.choice([names, [], ["A note"]]))
    top = r.choice([[names], [names], [["A title"], [], names], []])
    delimiter = r.choice(",,;\t")
    text = "".join(delimiter.join(row) + "\n" for row in top + rows)
    assert_read_as_if_cell_by_cell(read, monkeypatch, text, decimal=r.choice([None, None, "."]))


@pytest.mark.parametrize(
    ("header", "row", "late"),
    [
        ("kind,2020,2021", "cat,{0},{1}", "KIND,2020,2021"),
        ("kind,colour,x,y", "cat,red,{0},{1}", "Source: us,,3,1"),
        ("kind,colour,x,y", "cat,red,{0},{1}", "# cat,,3,1"),
        ("x;price;y", "1.{0:03};${0}.50;{1}", "1.500;free;1"),
        ("kind,x,y", "cat,{0},{1}", ",,"),
        ("kind,x,y", "cat,{0},{1}", "Counted by us,,"),
        ("kind,x,y", "cat,{0},{1}", "cat,,1"),
        ("kind,x,y", "cat,{0},{1}", "cat,-nan,1\ncat,3,1"),
        ("x,kind,y", "{0},cat,{1}", '3, "dog",1'),
        ("x,price,y", "1.{0:03},${0},{1}", '1.500,"$3,5",1'),
    ],
)
def test_a_late_line_of_a_long_mixed_table_is_read_as_if_cell_by_cell(read, monkeypatch, header, row, late):
    rows = [row.format(k, k % 2).replace("cat", ["cat", "dog"][k % 2]) for k in range(40)]
    assert_read_as_if_cell_by_cell(read, monkeypatch, "\n".join([header, *rows, late, ""]))
