"""The page in a real browser, on each host."""

import re

import pytest
from playwright.sync_api import expect
from pytest import approx

import nn
from nn import datasets
from tests.nn.playground.visitor import TABLE, Visitor

expect.set_options(timeout=20_000)


def type_over(field, text):
    """With real keys. In Firefox, `fill` sets the text from a script, so no change event follows."""
    field.select_text()
    field.press_sequentially(text)


def last_number(player, title):
    expect(player.locator("#title")).to_contain_text(title)
    return float(player.locator("#lines .line").last.get_attribute("aria-label").split()[-1].replace("−", "-"))


def test_a_user_can_train_follow_a_gradient_and_download_the_result(visit, download, tmp_path, in_tmp_path):
    def saved_model():
        (tmp_path / "m.json").write_bytes(download(page.locator("#get-model")))
        return nn.load(tmp_path / "m.json")

    page = visit("preset=moons")
    page.click("#play")
    expect(page.locator("#training-loss")).to_contain_text("100% right")
    page.click("#play")
    expect(page.locator("#play")).to_contain_text("Play")

    box = page.locator("#points").bounding_box()
    page.locator("#points").click(position={"x": 0.55 * box["width"], "y": 0.55 * box["height"]})
    expect(page.locator("#row")).not_to_have_value("0")
    ends = [float(page.locator("#edges line").nth(4).get_attribute(end)) for end in ("x1", "y1", "x2", "y2")]
    page.locator("#network").click(position={"x": 0.2 * ends[0] + 0.8 * ends[2], "y": 0.2 * ends[1] + 0.8 * ends[3]})
    expect(page.locator("#weight option:checked")).to_have_text("W⁽¹⁾₂₂")

    model, (X, y) = saved_model(), datasets.moons()
    row, w = int(page.input_value("#row")), model.layers[0].neurons[1].w[1]
    nn.losses.cross_entropy(model(X[row]), y[row]).backward()
    page.click("#explain")
    player = page.frame_locator("#player")
    expect(player.locator("#title")).to_contain_text("Forward pass")
    player.locator("#slider").press("End")
    after = last_number(player, "The update")
    for _ in range(2):
        player.locator("#previous").click()
    assert last_number(player, "The gradient for point") == approx(w.grad, rel=0.005)
    model.zero_grad()
    (sum(nn.losses.cross_entropy(model(X[k]), y[k]) for k in datasets.split(200)[0]) / 150).backward()
    assert after == approx(w.data - 0.3 * w.grad, rel=1e-5)
    page.dblclick("#take-step")  # the second click falls on what is under the dialog
    expect(page.locator("#value")).to_have_value(f"{after:.6g}")
    page.wait_for_timeout(200)
    expect(page.locator("#notice")).to_be_hidden()  # a download would have left one

    names = {}
    exec(download(page.locator("#get-script")), names)
    saved = saved_model()
    assert names["model"].parameter_vector == approx(saved.parameter_vector, rel=1e-9)


def test_a_few_keys_lead_to_the_rate_and_to_take_this_step(page, address):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key, delay=50)  # the focus takes a moment to leave a frame

    page.goto(address)
    expect(page.locator("#play")).to_be_enabled()
    page.wait_for_selector(".neuron")
    page.focus("#play")
    press("Tab", "Tab", "Tab", "Enter")
    expect(page.locator("#set-rate")).to_be_focused()
    page.focus("#play")
    press("Tab", "Tab", "Tab", "Tab", "Enter", "Enter")
    expect(page.frame_locator("#player").locator("#slider")).to_be_focused()
    press("End", *["Tab"] * 5)
    expect(page.locator("#take-step")).to_be_focused()
    press("Enter")
    expect(page.locator("#steps")).to_have_text("1")


def test_a_fixed_run_has_the_loss_of_plain_python_and_divergence_is_caught(visit):
    link = "data=spiral&optimizer=adam&rate=0.03&batch=20"
    page = visit(link)
    for _ in range(12):
        page.click("#step")
    expect(page.locator("#steps")).to_have_text("12")
    expect(page.locator("#training-loss")).to_have_text(Visitor(link).train(12).frame["losses"]["training"])
    page.select_option("#set-preset", "rate")
    expect(page.locator("#steps")).to_have_text("0")
    page.click("#play")
    expect(page.locator("#notice")).to_contain_text("diverged")
    expect(page.locator("#play")).to_contain_text("Play")


def test_an_overflow_inside_adam_is_caught(visit):
    page = visit("layers=&optimizer=adam&test=0")
    page.set_input_files("#file", {"name": "t.csv", "mimeType": "text/csv", "buffer": b"x,y\n1e100,0.5\n2e100,1.5\n"})
    page.click("#use-file")
    page.select_option("#set-scaling", "none")
    expect(page.locator("#note")).to_contain_text("as large as")
    page.click("#step")
    expect(page.locator("#notice")).to_contain_text("step is not taken")


def test_the_file_dialog_asks_which_line_is_the_header(visit):
    page, content = visit(), b"Cooling of water, lab 3\ntime,heat\n0,90\n1,82\n2,75\n3,70\n"
    page.set_input_files("#file", {"name": "t.csv", "mimeType": "text/csv", "buffer": content})
    expect(page.locator("#file-question")).to_contain_text("line 1 or line 2")
    page.select_option("#file-header", "6")
    expect(page.locator("#file-question")).to_contain_text("no rows")
    expect(page.locator("#file-header")).to_have_value("2")
    page.select_option("#file-header", "1")
    expect(page.locator("#file-table")).to_contain_text("Cooling of water")
    expect(page.locator("#file-question")).to_be_hidden()


def test_a_csv_opens_and_a_typed_formula_gets_its_gradient(visit):
    page = visit()
    page.set_input_files("#file", {"name": "<i>birds.csv", "mimeType": "text/csv", "buffer": TABLE.encode()})
    expect(page.locator("#file-table")).to_contain_text("<b>tern")
    page.click("#use-file")
    expect(page.locator("#legend")).to_contain_text("<b>tern")
    expect(page.locator("#note")).to_contain_text("<i>birds.csv: 24 rows")
    page.locator("#data").get_by_label("age", exact=True).uncheck()
    expect(page.locator("#note")).to_contain_text("30 rows")
    page.set_input_files("#file", {"name": "big.csv", "mimeType": "text/csv", "buffer": b"1,2\n" * 900_000})
    expect(page.locator("#notice")).to_contain_text("3,600,000 bytes")

    page.click("#tab-formula")
    page.fill("#formula", "")
    page.locator("#formula").press_sequentially("dd^3")  # in a notebook, d d is also the command to delete a cell
    page.get_by_label("Drag dd", exact=True).fill("2")
    expect(page.locator("#inputs")).to_contain_text("=12")
    expect(page.frame_locator("#formula-player").locator("#graph")).to_contain_text("grad 12")


def test_an_older_reply_does_not_undo_what_was_typed_in_a_box_that_has_been_left(page, address):
    type_at_once = """(box, texts) => texts.forEach((text) => {
        box.value = text;
        box.dispatchEvent(new Event('input'));
    })"""
    page.goto(f"{address}#tab=formula")
    expect(page.locator("#result math")).to_be_visible()
    page.locator("#formula").evaluate(type_at_once, ["x^", "x^3"])
    expect(page.locator("#inputs")).to_contain_text("=12")
    page.locator("#number-0").evaluate(type_at_once, ["1", "10"])
    expect(page.locator("#inputs")).to_contain_text("=300")


def test_an_older_reply_does_not_open_a_dialog_that_has_been_closed(visit):
    def change_and_close(menu, button):
        """In one script, so that the reply to the change comes after the click."""
        page.locator(menu).evaluate(
            """(menu, button) => {
                menu.dispatchEvent(new Event('change'));
                menu.getRootNode().querySelector(button).click();
            }""",
            button,
        )

    page = visit()
    page.set_input_files("#file", {"name": "birds.csv", "mimeType": "text/csv", "buffer": TABLE.encode()})
    change_and_close("#file-target", "#use-file")
    expect(page.locator("#note")).to_contain_text("birds.csv")
    expect(page.locator("#file-dialog")).to_be_hidden()
    page.click("#explain")
    expect(page.locator("#closeup")).to_be_visible()
    change_and_close("#by", "#take-step")
    expect(page.locator("#steps")).to_have_text("1")
    expect(page.locator("#closeup")).to_be_hidden()
    page.click("#explain")
    expect(page.locator("#closeup")).to_be_visible()


def test_an_older_reply_does_not_undo_a_click_on_a_checkbox(visit):
    click_three = """(holder, values) => {
        const click = (k) => holder.querySelector(`[type=checkbox][value='${values[k]}']`).click();
        new MutationObserver((_, observer) => {  // the last click comes as soon as a reply has been painted
            observer.disconnect();
            click(2);
        }).observe(holder, {childList: true});
        click(0);
        click(1);
    }"""
    page = visit()
    page.click("#share")
    page.locator("#hide").evaluate(click_three, ["rate", "batch", "seed"])
    for name in ("seed", "batch", "rate"):
        expect(page.locator("#link")).to_have_value(re.compile(f"hide=[^&]*{name}"))
    page.click("#close-sharing")

    table = "a,b,c,d,y\n" + "".join(f"{k % 2},{k % 3},{k % 5},{k % 7},{k**0.5}\n" for k in range(20))
    page.set_input_files("#file", {"name": "t.csv", "mimeType": "text/csv", "buffer": table.encode()})
    expect(page.locator("#file-table th.role-input")).to_have_count(4)
    page.locator("#file-controls").evaluate(click_three, ["0", "1", "2"])
    expect(page.locator("#file-table th.role-input")).to_have_text(["dinput"])


def test_drawing_and_editing_work_by_keyboard_and_reach_the_link(visit):
    page = visit("data=drawn&test=0&hide=rate")
    expect(page.locator("#set-rate")).to_have_count(0)
    page.get_by_label("class 2", exact=True).check()
    for key in ["ArrowRight"] * 5 + ["Enter"]:
        page.locator("#points").press(key)
    expect(page.locator("#set-loss")).to_have_value("softmax_cross_entropy")
    page.focus("#more-1")
    for size in (5, 6):
        page.keyboard.press("Enter")  # the focus must outlive the button's being rebuilt
        expect(page.locator(".column").nth(1).locator(".neuron")).to_have_count(size)
    type_over(page.locator("#set-seed"), "3")
    page.click("#more-2", delay=300)  # the new seed arrives in the middle of this click
    expect(page.locator(".column").nth(2).locator(".neuron")).to_have_count(3)
    expect(page.locator("#link")).to_have_value(re.compile("seed=3"))
    type_over(page.locator("#value"), "-7")
    page.locator("#value").press("Enter")
    page.click("#share")
    page.locator("#hide").get_by_label("Optimizer").check()
    expect(page.locator("#link")).to_have_value(
        re.compile("points=-1:-1:0,1:1:1,1:0:2.*layers=6:tanh.*hide=optimizer,rate")
    )
    expect(page.locator("#value")).to_have_value("-7")


@pytest.mark.parametrize("size", [(1280, 720), (900, 700), (390, 844)])
@pytest.mark.parametrize("link", ["preset=untangling", "data=drawn&layers=" + ",".join(["8:tanh"] * 6), "tab=formula"])
def test_every_control_has_a_name_and_is_within_the_page(page, address, size, link):
    page.set_viewport_size(dict(zip(["width", "height"], size)))
    page.goto(f"{address}#{link}")
    page.wait_for_selector(".neuron", state="attached")
    faults = page.evaluate("""() => [...document.querySelectorAll('button, select, input, .field')].filter((e) => {
        const box = e.getBoundingClientRect();
        const isNamed = e.matches('.field') || e.ariaLabel || e.labels.length || e.innerText;
        const isOut = box.right > innerWidth + 1 || (innerWidth > 1200 && box.bottom > innerHeight + 1);
        const mayScroll = innerWidth < 1200 && e.closest('#network');
        return box.width && (!isNamed || (isOut && !mayScroll) || (e.matches('.field') && box.height < 50));
    }).map((e) => e.id || e.outerHTML.slice(0, 80))""")
    assert faults == [] and page.evaluate("document.documentElement.scrollWidth") <= size[0]


def test_the_address_follows_the_settings_and_each_tab_is_its_own(page, address):
    page.goto(f"{address}#preset=moons")
    page.select_option("#set-data", "xor")
    expect(page).to_have_url(f"{address}#v=2&data=xor&end")
    other = page.context.new_page()
    other.goto(f"{page.url}&count=x")
    expect(other.locator("#notice")).to_contain_text("count: 'x' is not a whole number")
    other.click("#step")
    expect(other.locator("#steps")).to_have_text("1")
    page.select_option("#set-edges", "gradients")
    expect(page).to_have_url(f"{address}#v=2&data=xor&edges=gradients&end")
    expect(page.locator("#steps")).to_have_text("0")


def test_no_box_shows_a_number_that_is_not_in_use(page, address):
    page.goto(f"{address}#data=drawn&test=0")
    page.wait_for_selector(".neuron")
    type_over(page.locator("#row"), "7")
    expect(page.locator("#notice")).to_contain_text("from 0 to 1")
    expect(page.locator("#row")).to_have_value("0")
    page.click("#play")
    expect(page.locator("#steps")).not_to_have_text("0")
    page.locator("#value").hover()
    box = page.locator("#value").bounding_box()
    page.mouse.click(box["x"] + box["width"] - 14, box["y"] + 0.35 * box["height"], delay=100)  # its arrow
    expect(page.locator("#last-edit")).to_contain_text("W⁽¹⁾₁₁ = ")
    expect(page.locator("#last-edit")).to_contain_text(page.input_value("#value").replace("-", "−"))
    page.click("#tab-formula")
    type_over(page.locator("#number-0"), "100")
    expect(page.locator("#link")).to_have_value(re.compile("w:100,"))
    page.locator("#number-0").press_sequentially("e9")
    expect(page.locator("#notice")).to_contain_text("'100e9' is not a number from")
    expect(page.locator("#number-0")).to_have_value("100")


@pytest.mark.parametrize("size", [(900, 640), (390, 844)])
def test_play_and_the_plots_stay_in_view_while_a_setting_changes(page, address, size):
    page.set_viewport_size(dict(zip(["width", "height"], size)))
    page.goto(address)
    page.locator("#set-rate").click()
    for part in ("#set-rate", "#play", "#points", "#timeline"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def test_a_notebook_gets_its_trained_model_back(notebook):
    start = "import nn\nline = nn.Neuron(1, 'linear', init='zeros')\n"
    start += "p = nn.playground.show(line, [1, 2, 3], [2, 4, 6], optimizer='sgd', rate=0.03)\np"
    page = notebook(start, "print('weights', line.w[0].data, round(p.model.w[0].data, 9))")
    page.click("#step")
    expect(page.locator("#steps")).to_have_text("1")
    page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex = 1")
    page.evaluate("void jupyterapp.commands.execute('notebook:run-cell')")
    expect(page.locator(".jp-OutputArea-output").last).to_contain_text("weights 0.0 0.56")
    page.evaluate("void jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Dark'})")
    expect(page.locator(".playground")).to_have_class(re.compile("dark"))
    page.evaluate("void jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Light'})")
    expect(page.locator(".playground")).not_to_have_class(re.compile("dark"))
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown().then(() => 0)")
    page.click("#step")
    expect(page.locator("#notice")).to_contain_text("run this cell again")


def test_formulas_are_set_in_our_own_font(visit):
    page = visit("tab=formula")
    expect(page.locator("#result math")).to_have_css("font-family", re.compile("^.Chainrule Math"))
    page.wait_for_function("() => [...document.fonts].some((f) => /Chainrule/.test(f.family) && f.status === 'loaded')")


def test_long_input_names_are_distinct_and_not_clipped_on_a_phone(page, address):
    rows = "".join(f"{20 + k},{'CQS'[k % 3]},{k % 2}\n" for k in range(12))
    file = {"name": "t.csv", "mimeType": "text/csv", "buffer": f"Age,Embarked,Survived\n{rows}".encode()}
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(address)
    page.wait_for_selector("#everything:not([disabled]) .neuron", state="attached")
    page.set_input_files("#file", file)
    page.click("#use-file")
    labels = page.locator(".neuron span")
    expect(labels).to_have_text([re.compile(text) for text in ("^Age$", "^Emb.*=C$", "^Emb.*=Q$", "^Emb.*=S$")])
    assert labels.evaluate_all("(spans) => spans.every((span) => span.scrollWidth <= span.clientWidth)")
    left = page.locator("#network").bounding_box()["x"]
    for label in labels.all():  # each is beside its neuron, and not over it
        box = label.bounding_box()
        assert left <= box["x"] and box["x"] + box["width"] <= label.locator("..").bounding_box()["x"] + 1.5
