import pytest

from tests.nn.playground.visitor import TABLE, Visitor


@pytest.mark.parametrize("link", ["", "optimizer=adam&rate=0.01&batch=7", "optimizer=momentum&rate=0.01"])
def test_a_reload_brings_back_the_runs_the_drawing_and_the_file(link):
    v = Visitor(f"data=drawn&{link}")
    v.ask("draw", brush="1", stroke=[[0.2, 0.9]])
    v.train(10).open(TABLE)
    v.set(target=2, columns="1,3", rate=0.01).train(25).ask("edit", value="0.1")
    back = v.set(l2=0.001).train(20).seek(31).reloaded()
    assert back.frame == v.frame and back.setup["controls"] == v.setup["controls"]
    assert back.train(40).train(40).weights == v.train(40).train(40).weights
    assert len(back.set(data="drawn").setup["pictures"]["points"]) == 3


def test_a_reload_during_training_loses_no_step():
    v = Visitor("batch=10")
    v.ask("play", playing=True)
    for _ in range(20):
        v.ask("advance", seconds=0.02)
    back = v.reloaded()
    assert back.weights == v.weights and back.frame["steps"] == v.frame["steps"] != "0"


def test_a_new_link_keeps_the_saved_run_as_an_earlier_one():
    saved, v = Visitor("").train(9).saved, Visitor()
    v.ask("open", link="preset=xor", saved=saved, isNewLink=True)
    assert v.control("data")["value"] == "xor" and list(v.earlier) == ["A first network"]


@pytest.mark.parametrize("text", ["", "[]", '{"format": 0}'])
def test_damaged_texts_are_reported_and_the_link_opens(text):
    v = Visitor("data=xor").train(9)
    for key in v.saved:
        back = Visitor("data=xor", kept=(v.saved | {key: text}, True))
        assert "cannot be used" in back.reply["notice"] and back.control("data")["value"] == "xor"


def test_what_a_tab_keeps_stays_small():
    v = Visitor(f"layers={'8:tanh,' * 6}&optimizer=adam&rate=0.001&count=20").play(500, 1)
    assert sum(map(len, v.saved.values())) < 450_000


def test_a_reload_keeps_the_chosen_header():
    v = Visitor()
    v.open("Cooling of water, lab 3\ntime,heat\n0,90\n1,82\n2,75\n3,70\n")
    assert v.train(5).reloaded().setup["pictures"]["inputs"] == ["time"]
