"""Every column is used, or is listed with the reason."""

import numpy as np
import pandas as pd
import pytest

PEOPLE = """name,age,smoker,member,region,cost
Ann,19,yes,TRUE,north,900.5
Bo,33,no,FALSE,south,250
Cy,41,no,True,west,310
Di,52,yes,FALSE,north,1400
Ed,28,no,TRUE,west,205
"""


@pytest.mark.parametrize("y", [[52, 60, 71, 80, 95], [3, 8, 5, 5, 3], [-1, 1, 1, -1, 1]])
def test_a_target_of_numbers_stays_as_it_is_unless_classes_are_asked_for(read, y):
    text = "hours,score\n" + "".join(f"{k + 1},{score}\n" for k, score in enumerate(y))
    assert (read(text).y.tolist(), read(text).classes) == (y, [])
    table = read(text, classes=True)
    assert [int(table.classes[k]) for k in table.y] == y and table.classes == [str(x) for x in sorted(set(y))]


def test_categories_become_columns_of_0_and_1(read):
    table = read(PEOPLE)
    assert table.inputs == ["age", "smoker=yes", "member=TRUE", "region=north", "region=south", "region=west"]
    assert table.X[:3].tolist() == [[19, 1, 1, 1, 0, 0], [33, 0, 0, 0, 1, 0], [41, 0, 1, 0, 0, 1]]
    assert table.left_out == {"name": "it is free text"} and "left out name: it is free text" in str(table)
    assert read(PEOPLE, table.inputs).X.tolist() == table.X.tolist()
    table = read(PEOPLE, ["smoker=no", "name"])
    assert table.X.shape == (5, 6) and table.X[:, 0].tolist() == [0, 1, 1, 0, 1]
    assert table.left_out == dict.fromkeys(["age", "member", "region"], "it was not chosen")


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("index", [True, False])
def test_a_table_of_only_categories_matches_pandas(read, header, index):
    frame = pd.DataFrame(np.random.default_rng(0).choice(list("bfkx"), (40, 4)), columns=["cap", "gill", "ring", "y"])
    table = read(frame.to_csv(index=index and header, header=header))
    assert table.X.tolist() == pd.get_dummies(frame.iloc[:, :3]).to_numpy(float).tolist()
    assert [table.classes[k] for k in table.y] == frame.y.tolist() and table.skipped == []


def test_a_scale_that_ends_in_a_word_is_categories(read):
    table = read("doors,y\n" + "2,1\n4,0\n5more,1\n" * 3)
    assert table.inputs == ["doors=2", "doors=4", "doors=5more"]


def test_a_missing_category_is_a_missing_value(read):
    text = PEOPLE.replace("33,no", "33,NA")
    with pytest.raises(ValueError, match="line 3, smoker: the value is missing.*1 of 5.*skip_missing.*inputs="):
        read(text)
    assert read(text, skip_missing=True).why_skipped == {3: "smoker is missing"}


def test_each_kind_of_unused_column_has_its_reason(read):
    rows = [f"{k}.5,,same,{'AB'[k % 2] if k < 9 else ''},town {k % 25},{k * k},\n" for k in range(50)]
    assert read("x,blank,constant,deck,town,y,comments\n" + "".join(rows)).left_out == {
        "blank": "it is empty",
        "constant": "it is the same in every row",
        "deck": "most of its values are missing",
        "town": "it has 25 categories, which is more than 20",
        "comments": "it is empty",
    }


@pytest.mark.parametrize(
    "name",
    ["id", "ID", "PassengerId", "customer_id", "userid", "", "Unnamed: 0", "index", "rownames", "No.", "#", "S.No"],
)
@pytest.mark.parametrize("numbers", [[1, 2, 3, 4], [1, 2, 5, 6], [31, 0, 8, 12]])
def test_an_id_is_left_out_in_any_order_unless_it_is_named(read, name, numbers):
    text = f"{name},x,y\n" + "".join(f"{k},{k}.5,{k % 2}\n" for k in numbers)
    name = name or "column 1"
    assert (read(text).inputs, read(text).left_out) == (["x"], {name: "it is an ID or a row number"})
    assert read(text, [name]).X[:, 0].tolist() == numbers


@pytest.mark.parametrize(
    "header", ["", "acid,y\n", "paid,y\n", "heat index,y\n", "arrow,y\n", "Reynolds number,y\n", "s,y\n", "S,y\n"]
)
def test_a_measurement_that_counts_up_is_an_input(read, header):
    assert read(header + "1,5\n2,7\n3,9\n4,12\n").X.tolist() == [[1], [2], [3], [4]]


def test_a_column_of_codes_is_refused_and_the_error_says_how_to_leave_it_out(read):
    text = "age,ticket,fare,y\n22,A/5 211,7.5,0\n38,17599,71,1\n26,310128,8,1\n35,113803,53,1\n"
    with pytest.raises(ValueError, match=r"line 2, ticket: 'A/5 211' is not a number.*inputs=\['age', 'fare'\]"):
        read(text)
    assert list(read(text, ["age", "fare"]).left_out) == ["ticket"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("x,name\n" + "".join(f"{k},car {k}\n" for k in range(30)), {}, "last column, name, is free text.*target="),
        ("x,y,remark\n1,2,seen\n3,4,\n", {}, "remark, has only one value.*target="),
        (PEOPLE.replace("west", "west.", 1), {"inputs": ["region"]}, "both 'west' and 'west.'"),
        ("x,t\n" + "".join(f"{k},a{k}\n" for k in range(200)), {"inputs": ["t"], "target": "x"}, "200 different texts"),
        ("id,y\n1,5\n2,6\n", {}, r"inputs=, from id \(it is an ID"),
        (PEOPLE, {"inputs": ["age", "cost"]}, "cost is the target"),
        (PEOPLE, {"inputs": ["region=North"]}, "region has both 'North' and 'north'"),
        (PEOPLE.replace("west", "West", 1), {"inputs": ["region"]}, "line 6: region has both 'West' and 'west'"),
    ],
    ids=range(8),
)
def test_a_choice_that_cannot_work_is_refused(read, text, options, message):
    with pytest.raises(ValueError, match=message):
        read(text, **options)


@pytest.mark.parametrize(
    "values",
    [
        ["cat", "dog", "emu"], ["no", "yes"], ["5more", "2", "4"],
        ["a" * 300, "b" * 300, "c" * 300], ["a=1", "a=2", "b"],
    ],
    ids=range(5),
)  # fmt: skip
def test_a_test_file_that_lacks_a_category_is_read_as_the_training_file_was(read, values):
    rows = [f"{k}.5,{value},{value}\n" for k, value in enumerate(values * 3)]
    train = read("x,kind,y\n" + "".join(rows))
    kept = [k for k in range(len(rows)) if k % len(values)]
    test = read("x,kind,y\n" + "".join(rows[k] for k in kept), inputs=train.inputs, classes=train.classes)
    assert (test.inputs, test.classes) == (train.inputs, train.classes)
    assert (test.X.tolist(), test.y.tolist()) == (train.X[kept].tolist(), train.y[kept].tolist())


def test_given_classes_keep_their_order_and_may_be_numbers(read):
    assert read("x,y\n1,dog\n2,emu\n", classes=["emu", "cat", "dog"]).y.tolist() == [2, 0]
    assert read("x,y\n1,7.0\n2,3\n", classes=[1, 3, 7]).y.tolist() == [2, 1]
    assert read("x,y\n1,true\n2,true\n", classes=["FALSE", "TRUE"]).y.tolist() == [1, 1]
    assert read("x,y\n1,7\n2,3\n", classes=[]).y.tolist() == [7, 3]


@pytest.mark.parametrize(
    ("classes", "message"),
    [(["cat", "dog"], "line 3, y: 'emu' is not one of"), (["dog", "emu", "dog"], "twice"), (["Dog", "emu"], "both")],
)
def test_classes_that_do_not_fit_the_file_are_refused(read, classes, message):
    with pytest.raises(ValueError, match=message):
        read("x,y\n1,dog\n2,emu\n", classes=classes)


def test_named_categories_that_differ_from_the_files_are_listed(read):
    table = read(PEOPLE, ["region=east", "region=north", "region=south"])
    assert table.X[:3].tolist() == [[0, 1, 0], [0, 0, 1], [0, 0, 0]]
    assert table.remarks == ["no row has region=east, so that input is always 0", "region has no input for west"]


def test_skipped_rows_leave_no_class_or_input_behind(read):
    complete = "x,region,kind\n" + "1,north,dog\n2,west,emu\n" * 3
    table, clean = read(complete + ",east,cat\n", skip_missing=True), read(complete)
    assert (table.inputs, table.classes) == (["x", "region=west"], ["dog", "emu"])
    assert (table.X.tolist(), table.y.tolist()) == (clean.X.tolist(), clean.y.tolist())
