"""A total is skipped and listed, and a row that may be an example is asked about."""

import pytest

HEADER, BODY = "name,height,mass\n", "Ann,160,55\nBo,172,70\nCy,181,85\nDi,167,62\n"
MASSES = [55, 70, 85, 62]


@pytest.mark.parametrize(
    "footer",
    [
        "Mean,170,68\nSD,8.83,12.88\nMin,160,55\nMax,181,85\n",
        "\nMin,160,55\nMax,181,85\n",
        "Total sales,680,272\n",
        "Total Sales,680,272\n",
        "Grand Total,,272\n",
        "Class average:,170.0,68.0\n",
        "Std Dev,8.8,12.9\n",
        "SD,8.8,12.9\nMean,170,68\n",
        "Count,4,4\nMedian,169.5,66\n",
    ],
)
def test_summaries_are_skipped_and_listed(read, footer):
    table = read(HEADER + BODY + footer)
    assert table.y.tolist() == MASSES and len(table.skipped) == len(footer.strip().splitlines())
    assert f"{table.skipped[-1]}: a total, a mean or the like" in str(table)


def test_summaries_are_skipped_wherever_they_are(read):
    assert read(HEADER + "Total,680,272\n" + BODY).y.tolist() == MASSES
    assert read(HEADER + (BODY + "Subtotal,680,272\n") * 2 + "Total,1360,544\n").y.tolist() == MASSES * 2
    assert read((HEADER + BODY + "Mean,170,68\n") * 2).y.tolist() == MASSES * 2
    assert read(HEADER + BODY * 2 + "Итого,1360,544\n").y.tolist() == MASSES * 2
    assert read("trial,y\n1,5\n2,7\n3,9\nMean,7\nSD,2\n").skipped == [5, 6]


@pytest.mark.parametrize("name", ["Max", "Min", "Total Recall", "Mean Girls", "Max Smith"])
def test_an_example_may_have_the_name_of_a_statistic(read, name):
    table = read(HEADER + BODY + f"{name},181,60\n")
    assert (table.y.tolist(), table.skipped) == ([*MASSES, 60], [])


def test_a_category_may_have_the_name_of_a_statistic(read):
    assert read("x,grade\n1,average\n2,good\n4,poor\n3,average\n").y.tolist() == [0, 1, 2, 0]


@pytest.mark.parametrize(
    ("footer", "line"),
    [("Mean,150,50\n", 6), ("Total sales,900,900\n", 6), ("Total Sales,900,900\n", 6), ("Mean,170,68\nSkew,0,1\n", 7)],
)
def test_what_may_be_a_summary_is_refused(read, footer, line):
    with pytest.raises(ValueError, match=f"line {line} "):
        read(HEADER + BODY + footer)


def test_totals_settles_a_row_with_two_readings(read):
    text = HEADER + BODY + "SD,9,13\n"
    with pytest.raises(ValueError, match=r"line 6 \('SD'\).*totals="):
        read(text)
    assert read(text, totals=[]).y.tolist() == [*MASSES, 13]
    assert (read(text, totals=[6]).y.tolist(), read(text, totals=[6]).skipped) == (MASSES, [6])
    with pytest.raises(ValueError, match="line 1, which is not a row"):
        read(text, totals=[1])
