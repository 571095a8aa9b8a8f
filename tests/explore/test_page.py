"""The explorer, in a real Chromium with no network."""

import shutil
from itertools import combinations

import pytest

from tests.helpers import HOSTILE, WordEmbedder, day

pytestmark = [pytest.mark.full, pytest.mark.real_models]

BOXES = """() => [...document.querySelectorAll(".node")].map((node) => {
    const { left, right, top, bottom } = node.getBoundingClientRect();
    const isTheme = node.classList.contains("community");
    return { name: node.title, isTheme, low: { x: left, y: top }, high: { x: right, y: bottom } };
})"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "Install Chromium: apt-get install chromium"
    with sync_playwright() as playwright:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=chromium, args=offline)


class Explorer:
    def __init__(self, frame):
        self.frame = frame

    def nodes(self):
        self.frame.wait_for_selector("body[data-state=ready]")
        return {node["name"]: node for node in self.frame.evaluate(BOXES)}

    def click(self, name, times=1):
        self.nodes()
        self.frame.get_by_title(name, exact=True).last.click(click_count=times)

    def panel(self):
        self.nodes()
        return self.frame.inner_text("#panel")

    def listed(self, title):
        """The items of one of the panel's lists, with every page of it opened."""
        self.nodes()
        section = self.frame.locator("section", has=self.frame.get_by_role("heading", name=title))
        while section.locator(".more").count():
            section.locator(".more").click()
        return section.locator(".item").all_inner_texts()

    def evidence(self):
        self.nodes()
        return {line.rpartition(" · ")[2] for line in self.frame.locator(".event .faint").all_inner_texts()}


@pytest.fixture
def visit(browser, tmp_path):
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on(
        "request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url)
    )

    def visit(user, inline=False):
        written = user.explore(tmp_path / "graph.html")
        if inline:
            written.path.write_text(f"<meta charset=utf-8>{written._repr_html_()}", encoding="utf-8")
        page.goto(written.path.as_uri())
        return Explorer(page.frames[-1])

    yield visit
    page.close()
    assert faults == []


@pytest.mark.parametrize("inline", [False, True], ids=["file", "notebook"])
def test_a_click_shows_the_evidence(ana, visit, inline):
    explorer = visit(ana, inline)
    explorer.click("peanuts")
    assert "must avoid peanuts" in explorer.panel()
    assert explorer.evidence() == set(next(e.evidence for e in ana.entities() if e.name == "peanuts"))


def test_it_opens_on_what_is_known_beside_the_profile(ana, visit):
    explorer = visit(ana)
    assert {"ana", "Porto", "Tomas", "Biscuit", "peanuts", "vegetarian"} <= explorer.nodes().keys()
    assert "Must avoid: peanuts." in explorer.panel()


def test_the_page_bears_the_users_name(user_who_said, visit):
    assert visit(user_who_said("Call me Kate.")).frame.inner_text("h1") == "Kate (ana)"


def test_an_allergy_a_dislike_and_what_has_ended_each_look_different(user_who_said, visit):
    said = "I'm allergic to peanuts.", "I hate olives.", "I live in Leeds.", "I moved to Porto."
    frame = visit(user_who_said(*said)).frame
    look = "(n) => ['backgroundColor', 'color', 'borderStyle'].map((k) => getComputedStyle(n)[k]).join()"
    nodes = [frame.get_by_title(name, exact=True) for name in ("peanuts", "olives", "Leeds", "Porto")]
    assert len({node.evaluate(look) for node in nodes}) == 4
    assert ("⚠" in nodes[0].inner_text(), "until Jan 2024" in nodes[2].inner_text()) == (True, True)


def test_the_panel_lists_every_memory_for_the_keyboard(ana, visit):
    explorer = visit(ana)
    assert len(explorer.listed("Memories")) == len(ana.preferences(history=True)) + len(
        ana.facts(history=True)
    )
    keyboard = explorer.frame.page.keyboard
    explorer.frame.focus("#panel")
    keyboard.press("Tab")
    keyboard.press("Enter")
    assert explorer.frame.inner_text("#panel h2") == "peanuts"
    keyboard.press("Tab")
    keyboard.press("Enter")
    assert explorer.frame.inner_text("#panel h2") == "ana"


def test_a_narrow_window_gets_fewer_nodes_that_can_be_read_and_says_so(ana, visit):
    explorer = visit(ana)
    wide = len(explorer.nodes())
    explorer.frame.page.set_viewport_size({"width": 390, "height": 844})
    explorer.frame.wait_for_function(f"() => diagram.nodes.length < {wide}")
    nodes = explorer.nodes()
    assert "peanuts" in nodes
    assert all(0 <= node["low"]["x"] < node["high"]["x"] <= 390 for node in nodes.values())
    assert 15 * explorer.frame.evaluate("diagram.view.zoom") >= 12
    assert "memories are drawn" in explorer.frame.inner_text("#drawn")


def test_after_going_back_the_controls_show_what_is_applied(ana, visit, tmp_path):
    explorer = visit(ana)
    page, everything = explorer.frame.page, explorer.nodes().keys()
    page.fill("#search", "peanuts")
    page.select_option("#view", "themes")
    (tmp_path / "other.html").write_text("<p>Elsewhere")
    page.goto((tmp_path / "other.html").as_uri())
    page.go_back()
    is_unfiltered = explorer.nodes().keys() == everything
    assert (page.input_value("#search"), page.input_value("#view")) == (
        ("", "known") if is_unfiltered else ("peanuts", "themes")
    )


def test_search_finds_facts_whole_words_and_either_apostrophe(user_who_said, visit):
    explorer = visit(
        user_who_said("I moved to Porto.", "The party starts soon.", "Modern art is odd.", "It’s Bo’s turn.")
    )
    for search, found in {"lives in": {"m0"}, "art": {"m2"}, "bo's": {"m3"}}.items():
        explorer.frame.fill("#search", search)
        assert explorer.evidence() == found


def test_an_open_theme_has_its_name_and_a_way_back(ana, visit):
    explorer, theme = visit(ana), ana.communities()[0]
    explorer.frame.select_option("#view", "themes")
    explorer.click(theme.title, times=2)
    assert explorer.frame.inner_text("#panel h2") == theme.title
    explorer.frame.click("#panel .back")
    assert len(explorer.listed("Themes")) == len(ana.communities())


@pytest.mark.parametrize("view", ["known", "themes"])
def test_no_nodes_overlap(ana, visit, view):
    explorer = visit(ana)
    explorer.frame.select_option("#view", view)
    nodes = explorer.nodes().values()
    assert len(nodes) > 30
    for a, b in combinations(nodes, 2):
        assert any(a["high"][axis] <= b["low"][axis] or b["high"][axis] <= a["low"][axis] for axis in "xy")


def test_a_node_is_dragged_and_the_wheel_zooms(ana, visit):
    explorer = visit(ana)
    mouse, before = explorer.frame.page.mouse, explorer.nodes()
    x, y = (before["peanuts"]["low"][axis] + 5 for axis in "xy")
    mouse.move(x, y)
    mouse.down()
    mouse.move(x + 40, y)
    mouse.up()
    dragged = explorer.nodes()
    assert [name for name in before if dragged[name] != before[name]] == ["peanuts"]
    assert dragged["peanuts"]["low"]["x"] == pytest.approx(x - 5 + 40, abs=1)
    mouse.wheel(0, -300)
    explorer.frame.wait_for_function("() => diagram.view.zoom > 1.3")


def test_search_and_the_filters_narrow_what_is_shown(ana, visit):
    explorer, theme = visit(ana), ana.communities()[1]
    explorer.frame.fill("#search", "OBSERVATORY")
    assert "Tomas" in explorer.nodes()
    assert explorer.evidence() == {e.id for e in ana.events() if "observatory" in (e.text or "")}
    explorer.frame.fill("#search", "zebra")
    assert (explorer.nodes(), explorer.evidence()) == ({}, set())
    explorer.frame.click("#reset")
    explorer.frame.select_option("#view", label=theme.title)
    assert explorer.evidence() == set(theme.events)
    explorer.frame.click("#reset")
    explorer.frame.fill("#from", "2025-01-08")
    explorer.frame.fill("#to", "2025-01-14")
    assert explorer.evidence() == {f"ana-{number}" for number in range(5, 11)}


def test_text_stays_text(mallory, visit):
    explorer = visit(mallory)
    for name in explorer.nodes():
        explorer.click(name)
    explorer.frame.click("#reset")
    assert HOSTILE[1] in explorer.panel()
    assert explorer.frame.inner_text("h1") == HOSTILE[0]
    assert explorer.frame.evaluate("[window.hacked, document.images.length]") == [None, 0]


def test_an_empty_user_has_a_page(graph, visit):
    assert visit(graph.user("nobody")).panel().split() == "nobody This user has no events yet.".split()


def test_a_long_history_can_be_explored(open_graph, visit):
    graph, topics = (
        open_graph(embedder=WordEmbedder(), nlp="blank:en"),
        ["garden", "guitar", "rowing", "baking"],
    )
    graph.ingest(
        {"user": "ana", "kind": "view", "time": day(n / 10), "title": f"{topics[n % 4]} {n % 400}"}
        for n in range(3000)
    )
    explorer, largest = visit(graph.user("ana")), graph.user("ana").communities()[0]
    assert 10 < len(explorer.nodes()) < len(explorer.listed("Memories"))
    explorer.frame.select_option("#view", "themes")
    assert {node["isTheme"] for node in explorer.nodes().values()} == {True}
    explorer.click(largest.title, times=2)
    assert False in {node["isTheme"] for node in explorer.nodes().values()}
    assert f"{len(largest.events):,} events" in explorer.panel()
    before = len(explorer.evidence())
    explorer.frame.locator(".more").last.click()
    assert len(explorer.evidence()) > before
