"""Both pages and the exported file in Firefox and WebKit. The other tests use Chromium."""

import shutil
from contextlib import ExitStack

import pytest

from firth.web.explorer import explorer
from firth.web.lesson import lesson, standalone

webdriver = pytest.importorskip("selenium.webdriver")
Keys = webdriver.Keys

pytestmark = pytest.mark.filterwarnings("ignore:setting remote_server_addr")  # Selenium, of its own code


def program(name):
    return shutil.which(name) or pytest.skip(f"needs {name}")


def firefox(_):
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox") or program("firefox-esr")
    options.add_argument("-headless")
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


def webkit(stack):
    """WebKitGTK has no headless mode, so it gets a display of its own."""
    service = webdriver.WebKitGTKService(program("WebKitWebDriver"))
    program("Xvfb")
    display = pytest.importorskip("pyvirtualdisplay").Display(size=(1300, 1000), manage_global_env=False)
    service.env = stack.enter_context(display).env()
    return webdriver.WebKitGTK(service=service)


class Reader:
    def __init__(self, driver, layout_faults):
        self.driver, self.layout_faults = driver, layout_faults

    def open(self, address):
        self.driver.get(address)
        self.wait_for("main[aria-busy=false]")
        self.run("window.faults = []; addEventListener('error', (event) => faults.push(event.message))")

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def press(self, *keys):
        webdriver.ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def wait_for(self, selector, text=""):
        from selenium.webdriver.support.wait import WebDriverWait

        script = "return document.querySelector(arguments[0])?.textContent.includes(arguments[1])"
        wait = WebDriverWait(self.driver, 30, poll_frequency=0.05)
        wait.until(lambda _: self.run(script, selector, text), f"no {selector} with {text!r}")

    def check(self):
        assert self.run(f"return [...faults, ...{self.layout_faults}]") == [], self.driver.current_url

    def walk_the_lesson(self):
        steps = self.run("return document.querySelectorAll('article section').length")
        for step in range(1, steps + 1):
            self.wait_for("#turn", f" {step} of")
            self.wait_for("figure :is(table, svg, pre)")
            self.check()
            self.press(Keys.ARROW_RIGHT)
        self.wait_for("section:not([hidden]) h1", "What firth adds")


@pytest.fixture(scope="module", params=[firefox, webkit])
def reader(request, layout_faults):
    with ExitStack() as stack:
        driver = stack.enter_context(request.param(stack))
        driver.set_window_size(1280, 900)
        yield Reader(driver, layout_faults)


def test_the_lesson(reader, serve):
    reader.open(serve(lesson("the cat sat on the mat")))
    reader.find("#text").send_keys(" again", Keys.ENTER)
    reader.wait_for("main[aria-busy=false]")
    reader.walk_the_lesson()
    reader.driver.back()
    reader.wait_for("figure", "In your sentence: again")
    reader.driver.refresh()
    reader.wait_for("figure", "In your sentence: again")


def test_the_exported_lesson(reader, tmp_path):
    (path := tmp_path / "lesson.html").write_text(standalone("dogs bark"), "utf-8")
    reader.open(path.as_uri())
    reader.find("#text").click()
    reader.press(Keys.ENTER)
    reader.wait_for("#problem", "sentence is fixed")
    reader.walk_the_lesson()


def test_the_explorer(reader, serve, held):
    reader.open(serve(explorer(held, "topics", "unused")))
    reader.press("/piano", Keys.ENTER)
    reader.wait_for("h1", "piano")
    for view in "analogies", "senses", "sentences", "context", "model", "map":
        reader.find(f"#views [href*='view={view}']").click()
        reader.wait_for(f"main[data-view={view}][aria-busy=false] .card:not([role=alert])")
        reader.check()

    reader.run("document.querySelector('.surface').focus()")
    reader.press("+", Keys.TAB, Keys.ENTER)
    reader.wait_for("h1", "Around")
    reader.driver.back()
    reader.wait_for("h1", "The most frequent")
    assert "zoom=1.4" in reader.driver.current_url

    paper = "return getComputedStyle(document.documentElement).backgroundColor"
    papers = [reader.run(paper)]
    reader.find("#theme").click()
    reader.driver.refresh()
    reader.wait_for("main[aria-busy=false]")
    assert {*papers, reader.run(paper)} == {"rgb(250, 249, 246)", "rgb(18, 20, 24)"}
