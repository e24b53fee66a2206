from urllib.parse import urlencode

import pytest

from firth.web.lesson import lesson, training

expect = pytest.importorskip("playwright.sync_api").expect

WORKED = "the cat sat on the mat"
LONG = (
    "When the extraordinarily old lighthouse keeper rowed out at dawn, "
    "nobody on the quay believed that he would ever come back to them again"
)


@pytest.fixture(scope="module")
def address(serve):
    return serve(lesson(WORKED))


def go(page, step):
    page.locator(f".segment[href*='step={step}&']").click()
    expect(page.locator(f"[data-figure={step}]")).to_be_visible()


def table(page, number=0):
    """The rows of one of the figure's tables, each as its text."""
    rows = page.locator("figure table").nth(number).locator("tbody tr").all_inner_texts()
    return [" ".join(row.replace("−", "-").split()) for row in rows]


def column(page, place, number=0):
    return " ".join(row.split()[place] for row in table(page, number))


def walk(page, check_layout):
    steps = page.locator("article section")
    for step in range(steps.count()):
        if step:
            page.get_by_role("button", name="Next").click()
        expect(steps.nth(step)).to_be_visible()
        expect(page.locator("figure :is(table, svg, pre)").first).to_be_visible()
        check_layout(page)
    expect(page.get_by_role("button", name="Next")).to_be_disabled()


def test_every_step_forwards_and_back(visit, address, check_layout):
    page = visit(address)
    walk(page, check_layout)
    expect(page.locator("#chapters .name")).to_have_count(10)
    for section in page.locator("article section").all()[-2::-1]:
        page.keyboard.press("ArrowLeft")
        expect(section).to_be_visible()


def test_the_longest_sentence_on_a_phone(visit, address, check_layout):
    page = visit(address, 360, color_scheme="dark")
    page.fill("#text", LONG)
    page.keyboard.press("Enter")
    page.wait_for_selector("main[aria-busy=false]")
    walk(page, check_layout)
    expect(visit(page.url).locator("#text")).to_have_value(LONG)


def test_a_refused_sentence_keeps_the_lesson(visit, address):
    page = visit(address + "#step=oneHot")
    page.fill("#text", "<b>b</b>")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("The sentence needs at least two different words")
    assert column(page, 0) == "cat mat on sat the"
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_role("alert")).to_be_hidden()
    expect(page.locator("#text")).to_have_value(WORKED)


def test_a_file_needs_no_server(visit, cli, tmp_path, check_layout):
    assert cli("explain", "Dogs", "bark </script>", "--out", tmp_path / "lesson.html").status == 0
    page = visit((tmp_path / "lesson.html").as_uri(), offline=True)
    expect(page.locator("#text")).to_have_value("Dogs bark </script>")
    page.press("#text", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("This file's sentence is fixed")
    walk(page, check_layout)
    page.goto(page.url.replace("Dogs", "Cats"))
    expect(page.get_by_role("alert")).to_contain_text("This file's sentence is fixed")
    assert "Dogs" in page.url


def test_the_counts_of_the_worked_example(visit, address):
    page = visit(address)
    assert table(page)[1].endswith("0.91")  # cold, beside hot
    page.get_by_role("button", name="king").click()
    expect(page.locator("figure .note")).to_contain_text(
        "never says this. The contexts of king are most like those of queen"
    )
    go(page, "oneHot")
    assert page.locator(".token small").all_inner_texts() == list("403241")
    assert table(page, 1)[2] == "sat 0 0 0 1 0"
    go(page, "cooccurrence")
    assert table(page) == ["the 0 1 2 1 1", "cat 1 0 1 1 0", "sat 2 1 0 1 0", "on 1 1 1 0 1", "mat 1 0 0 1 0"]
    page.get_by_role("slider").fill("3")
    assert table(page)[:3] == ["the 0 1 1 0 0", "cat 1 0 0 0 0", "sat 0 0 0 0 0"]
    go(page, "ppmi")
    assert table(page, 1)[1] == "cat 0.182 0 0.405 0.405 0"
    go(page, "pairs")
    expect(page.locator("figure th")).to_have_text(["Skip-gram: 18 pairs", "CBOW: 6 bags"])
    assert table(page)[2] == "sat → the cat on the the cat on the → sat"


def test_the_network_of_the_worked_example(visit, address):
    page = visit(address + "#step=network")
    expect(page.locator(".stat b")).to_have_text("2.4 GB")
    page.get_by_label("Words, V").fill("50000")
    expect(page.locator(".stat b")).to_have_text("120.0 MB")
    go(page, "lookup")
    assert table(page, 2) == ["h 0.33 -0.27 0.84"]
    go(page, "softmax")
    assert table(page) == [
        "cat -0.190 0.827 0.160",
        "mat 0.260 1.297 0.251",
        "on 0.390 1.477 0.286",
        "sat -0.070 0.932 0.180",
        "the -0.450 0.638 0.123",
        "total 5.171",
    ]
    page.get_by_role("button", name="Add 1000").click()
    assert table(page)[0] == "cat 999.810 0.827 0.160"
    go(page, "loss")
    expect(page.locator(".stat b")).to_have_text(["0.160", "1.83", "1.61"])
    go(page, "gradient")
    assert column(page, -1) == "-0.840 0.251 0.286 0.180 0.123"
    page.get_by_label("The target").get_by_text("on").click()
    assert column(page, -1) == "0.160 0.251 -0.714 0.180 0.123"
    go(page, "update")
    assert ["× 0 0 0 =" in row for row in table(page)] == [True, True, True, False, True]
    go(page, "cbow")
    assert table(page)[-1] == "mean, h -0.145 0.183 0.108"
    assert table(page, 1)[1:3] == ["the 2/4 0.100 -0.094 -0.037", "cat 1/4 0.050 -0.047 -0.019"]
    go(page, "negative")
    assert table(page, 2) == ["Full softmax 5 100,000", "Negative sampling 3 6"]
    go(page, "order")
    assert table(page)[-1] == table(page, 1)[-1]


def test_the_pytorch_code_runs(visit, address):
    torch = pytest.importorskip("torch")
    pairs, _, network = visit(address + "#step=code").locator("pre").all_inner_texts()
    exec(f"{pairs}\n{network}", names := {"torch": torch})
    assert [tuple(table.grad.shape) for table in names["model"].parameters()] == [(5, 3), (5, 3)]


def test_training_plays_and_follows_the_choices(visit, address):
    page = visit(address + "#step=train", reduced_motion="no-preference")
    expect(page.get_by_role("slider")).not_to_have_value("0")
    for name in "RMSprop", "All", "Corpus":
        page.get_by_role("button", name=name, exact=True).click()
    losses = training.run(WORKED, "corpus", "rmsprop", "all")["losses"]
    for epoch in 0, 60:
        page.get_by_role("slider").fill(str(epoch))
        expect(page.locator(".stat b").first).to_have_text(f"{losses[epoch]:.3f}")


def test_a_transform_keeps_scores_and_changes_cosines(visit, address):
    page = visit(address + "#step=transform")
    assert column(page, 1, number=2) == column(page, 2, number=2)
    assert column(page, 3, number=2) != column(page, 4, number=2)


def type_sentence(page, sentence):
    page.fill("#text", sentence)
    page.keyboard.press("Enter")


def figure(page):
    page.wait_for_selector("main[aria-busy=false]")
    return page.inner_text("figure")


def test_a_link_gives_the_same_numbers_on_another_server(visit, serve, address):
    home = serve(lesson("a rolling stone gathers no moss"))
    page = visit(home + "#step=gradient")
    page.get_by_label("The centre word").get_by_text("no", exact=True).click()
    page.get_by_label("The target").get_by_text("moss").click()
    assert figure(visit(page.url.replace(home, address))) == figure(page)
    go(page, "transform")
    page.get_by_role("button", name="rotate").click()
    page.get_by_role("slider").fill("4")
    page.wait_for_url("**frame=4")
    before = figure(page)
    page.reload()
    assert figure(page) == before


def test_an_address_that_makes_no_sense(visit, address, check_layout):
    page = visit(address + "#step=transform&centre=99&target=-1&frame=500&transform=constructor&dim=x")
    assert page.url.endswith("&centre=5&frame=10")
    check_layout(page)


def test_the_sentence_stays(visit, address):
    page = visit(address + "#step=oneHot", 360)
    page.keyboard.press("ArrowRight")
    type_sentence(page, "dogs bark")
    page.go_back()
    assert "2 tokens" in figure(page)
    page.mouse.click(220, 32)  # between the name and the theme's button
    expect(page.locator("[data-figure=oneHot]")).to_be_visible()
    page.click(".brand")
    expect(page.locator("#text")).to_have_value("dogs bark")
    go(page, "tfidf")
    page.fill("#text", "cats purr loudly")
    page.get_by_role("button", name="Back").click()
    assert "3 tokens" in figure(page)


def test_every_arrow_key_counts(visit, address):
    page = visit(address)
    type_sentence(page, "dogs bark at night")
    for key in ["ArrowRight"] * 5 + ["ArrowLeft"]:
        page.keyboard.press(key)
    assert "night meets at" in figure(page)
    go(page, "blank")
    press = "key => document.body.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}))"
    # More than the 200 changes of address that Chromium allows in ten seconds.
    page.evaluate(f"keys => keys.forEach({press})", ["ArrowRight", "ArrowLeft"] * 110 + ["ArrowRight"] * 3)
    expect(page.locator("#turn")).to_contain_text("· 4 of")


@pytest.mark.parametrize("width", [1280, 360])
def test_the_cell_of_the_text_is_in_view_with_its_names(visit, address, width):
    seen = """(cell) => {
      const head = cell.closest("table").tHead.rows[0];
      const text = document.querySelector(".statement");
      text.scrollIntoView();
      const names = [cell.parentNode.firstChild, head.cells[cell.cellIndex] ?? head.lastChild];
      return [text, cell, ...names].map((part) => {
        const { x, y, width, height } = part.getBoundingClientRect();
        return part.contains(document.elementFromPoint(x + width / 2, y + height / 2));
      });
    }"""
    page = visit(address + "#" + urlencode({"sentence": LONG, "cell": "22,21"}), width)
    for step in "cooccurrence", "ppmi", "scores":
        go(page, step)
        assert page.locator(".marked").last.evaluate(seen) == [True] * 4, step


@pytest.mark.parametrize(
    ("sentence", "claim"), [("hello world", "as near to 0 as you like"), (WORKED, "cannot fall below 1.169")]
)
def test_the_floor_of_the_loss_is_the_sentences_own(visit, address, sentence, claim):
    page = visit(address + "#" + urlencode({"step": "train", "sentence": sentence}))
    expect(page.locator("figure .note").first).to_contain_text(claim)


def test_a_negative_that_the_centre_has_met_is_named(visit, address):
    page = visit(address + "#step=negative")
    assert column(page, 0, number=1) == "cat mat on"
    assert "sat does meet on in this sentence" in figure(page)
