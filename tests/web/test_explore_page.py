import numpy as np
import pytest

import firth
from firth.formats import Embeddings
from firth.web.explorer import explorer

expect = pytest.importorskip("playwright.sync_api").expect

VIEWS = ["Neighbours", "Map", "Analogies", "Senses", "Sentences", "Context", "Model"]


@pytest.fixture(scope="module")
def address(serve, held):
    return serve(explorer(held, "<b>topics</b>.firth", "unused"))


@pytest.fixture(scope="module")
def vectors(held):
    return firth.Vectors.from_embeddings(held)


def open_view(page, name):
    page.locator("#views").get_by_role("link", name=name).click()
    expect(page.locator(f"main[data-view={name.lower()}][aria-busy=false]")).to_be_attached()


def rows(page):
    return [row.split() for row in page.locator(".words tbody tr").all_inner_texts()]


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
def test_every_view(visit, address, check_layout, width, scheme):
    page = visit(address, width, color_scheme=scheme)
    for name in VIEWS:
        open_view(page, name)
        expect(page.locator("main .card").first).to_be_visible()
        expect(page.get_by_role("alert")).to_have_count(0)
        check_layout(page)
    expect(page.locator("h1")).to_have_text("<b>topics</b>.firth")
    paper = {"light": "rgb(250, 249, 246)", "dark": "rgb(18, 20, 24)"}
    expect(page.locator("html")).to_have_css("background-color", paper.pop(scheme))
    page.click("#theme")
    page.reload()
    expect(page.locator("html")).to_have_css("background-color", *paper.values())


def test_search_by_keyboard_click_through_and_return_by_link(visit, address, vectors):
    page = visit(address)
    page.keyboard.type("/GUI")
    expect(page.locator("#found li span:first-child")).to_have_text(["guitar", "guitars"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("guitars")
    near = vectors.similar("guitars", 5)
    assert rows(page)[:5] == [[w, f"{c:.3f}", f"{vectors.counts[vectors.index(w)]:,}"] for w, c in near]
    page.locator(".words").get_by_role("link", name="piano").click()
    expect(page.locator("h1")).to_have_text("piano")
    expect(visit(page.url).locator("h1")).to_have_text("piano")
    page.go_back()
    expect(page.locator("h1")).to_have_text("guitars")


def test_markup_stays_text(visit, address):
    page = visit(address + "#word=new+york")
    for word in "<script>alert(1)</script>", '"><img src=x>', "a&b=c #d":
        page.locator(".words").get_by_role("link", name=word).click()
        expect(page.locator("h1")).to_have_text(word)
    expect(page.locator("body img, body script")).to_have_count(0)


def test_the_map_pans_and_zooms(visit, address, check_layout):
    page = visit(address + "#view=map")
    dot = page.locator(".dot", has=page.locator("title", has_text="queen"))
    start = float(dot.get_attribute("cx"))
    page.locator(".surface").press("ArrowLeft")
    assert float(dot.get_attribute("cx")) == pytest.approx(start + 60, abs=0.1)
    page.mouse.move(600, 500)
    page.mouse.down()
    page.mouse.move(520, 500, steps=4)
    page.mouse.up()
    assert float(dot.get_attribute("cx")) == pytest.approx(start - 20, abs=0.1)
    expect(page.locator("h1")).to_have_text("The most frequent words")
    page.mouse.wheel(0, -500)
    expect(page.locator(".dot")).not_to_have_count(300)
    check_layout(page)
    page.get_by_label("Reset the map").click()
    expect(page.locator(".dot")).to_have_count(300)
    page.locator(".label").get_by_text("money").click()
    expect(page.locator("h1")).to_have_text("Around money")


def test_the_map_by_keyboard_and_back(visit, address):
    page = visit(address + "#view=map&count=100")
    page.locator(".surface").press("+")
    zoomed = page.inner_html(".surface")
    page.keyboard.press("Tab")
    word = page.locator(".surface a:focus").text_content()
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(f"Around {word}")
    page.get_by_role("link", name="List its neighbours").press("Enter")
    expect(page.locator("h1")).to_have_text(word)
    page.go_back()
    page.go_back()
    page.wait_for_selector("main[aria-busy=false]")
    assert page.inner_html(".surface") == zoomed


def test_analogy(visit, address, vectors):
    page = visit(address + "#view=analogies")
    expect(page.locator(".equation")).to_have_text("king − man + woman ≈ queen")
    assert rows(page)[:3] == [[w, f"{c:.3f}"] for w, c in vectors.analogy("man", "king", "woman", 3)]
    for name, word in zip("abc", ["queen", "woman", "king"]):
        page.fill(f"[name={name}]", word)
    page.keyboard.press("Enter")
    expect(page.locator(".equation")).to_have_text("woman − queen + king ≈ man")
    expect(page.locator(".arrow line")).to_have_count(3)


def test_senses(visit, address, vectors, check_layout):
    page = visit(address + "#view=senses&k=2")
    expect(page.locator(".sense")).to_contain_text(["loan", "shore"])
    page.get_by_role("button", name="Two lists").click()
    page.fill("[name=second]", "Guitar; piano zzz")
    page.get_by_role("button", name="Compare").click()
    expect(page.locator(".problem")).to_have_text("Not in the vocabulary: zzz")
    page.set_viewport_size({"width": 360, "height": 800})
    page.wait_for_function("() => document.querySelector('.canvas').clientWidth < 360")
    check_layout(page)
    assert rows(page)[0] == ["money", f"{vectors.similarity('bank', 'money'):.2f}"]
    assert [row[0] for row in rows(page)[-2:]] == ["guitar", "piano"]


def test_sentences_lose_their_order(visit, address, vectors):
    page = visit(address + "#view=sentences")
    expect(page.locator(".verdict b")).to_have_text("1.000")
    page.fill("[name=second]", "The cat, barks!")
    page.keyboard.press("Enter")
    cosine = vectors.similarity(*vectors.embed(["dog bites man", "cat barks"]))
    expect(page.locator(".verdict b")).to_have_text(f"{cosine:.3f}")
    expect(page.locator("s")).to_have_text("the")


def test_settings_and_loss_curve(visit, serve):
    model = firth.train(["a king rules the land"] * 20, dim=8, window=3, epochs=4, seed=2**63 + 1, threads=1)
    model.embeddings.network.history[0]["scores"] = {"loss": 0.5}  # on a set of that name
    page = visit(serve(explorer(model.embeddings, "kings", "unused")) + "#view=model")
    losses = [f"Epoch {record.epoch}: {record.loss:.3f}" for record in model.history]
    expect(page.locator(".dot title")).to_have_text(losses)
    settings = dict(zip(page.locator("dt").all_inner_texts(), page.locator("dd").all_inner_texts()))
    assert (settings["window"], settings["seed"]) == ("3", str(2**63 + 1))
    assert "optimizer" not in settings


@pytest.mark.parametrize("keys", [["only"], [7, 2**62 + 1, 9]])
def test_tiny_files(visit, serve, check_layout, keys):
    page = visit(serve(explorer(Embeddings(keys, np.ones((len(keys), 1), np.float32)), "tiny", "unused")))
    expect(page.locator("h1")).to_have_text(str(keys[0]))
    assert [row[0] for row in rows(page)] == list(map(str, keys[1:]))
    for name in VIEWS:
        open_view(page, name)
        expect(page.get_by_role("alert")).to_have_count(0)
        check_layout(page)


def test_one_epoch_has_one_tick(visit, serve, check_layout):
    model = firth.train(["a king rules the land"] * 20, dim=8, epochs=1, threads=1)
    page = visit(serve(explorer(model.embeddings, "kings", "unused")) + "#view=model", 360)
    expect(page.locator(".tick[text-anchor=middle]")).to_have_text(["1"])
    check_layout(page)
