"""The explorer, in a real Chromium with no network."""

import shutil
from itertools import combinations

import pytest

from tests.helpers import HOSTILE, WordEmbedder, day

pytestmark = pytest.mark.full

BOXES = """() => [...shown.values()].map(({ id, name, depth }) => {
    const { left, right, top, bottom } = network.getBoundingBox(id);
    const [low, high] = [{ x: left, y: top }, { x: right, y: bottom }].map((at) => network.canvasToDOM(at));
    return { name, depth, low, high };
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
        node = self.nodes()[name]
        centre = {axis: (node["low"][axis] + node["high"][axis]) / 2 for axis in "xy"}
        self.frame.click("#graph canvas", position=centre, click_count=times)

    def panel(self):
        self.nodes()
        return self.frame.inner_text("#panel")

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


def test_no_nodes_overlap(ana, visit):
    nodes = visit(ana).nodes().values()
    assert len(nodes) > 30
    for a, b in combinations(nodes, 2):
        assert any(a["high"][axis] <= b["low"][axis] or b["high"][axis] <= a["low"][axis] for axis in "xy")


def test_search_and_the_filters_narrow_what_is_shown(ana, visit):
    explorer, theme = visit(ana), ana.communities()[1]
    explorer.frame.fill("#search", "OBSERVATORY")
    assert "Tomas" in explorer.nodes()
    assert explorer.evidence() == {e.id for e in ana.events() if "observatory" in (e.text or "")}
    explorer.frame.fill("#search", "zebra")
    assert (explorer.nodes(), explorer.evidence()) == ({}, set())
    explorer.frame.click("#reset")
    explorer.frame.select_option("#theme", index=2)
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
    assert "Nothing matches" in visit(graph.user("nobody")).panel()


def test_a_long_history_opens_at_its_communities(open_graph, visit):
    graph, topics = (
        open_graph(embedder=WordEmbedder(), nlp="blank:en"),
        ["garden", "guitar", "rowing", "baking"],
    )
    graph.ingest(
        {"user": "ana", "kind": "view", "time": day(n / 10), "title": f"{topics[n % 4]} {n % 400}"}
        for n in range(10_000)
    )
    explorer, largest = visit(graph.user("ana")), graph.user("ana").communities()[0]
    assert {node["depth"] for node in explorer.nodes().values()} == {0}
    explorer.click(largest.title, times=2)
    assert None in {node["depth"] for node in explorer.nodes().values()}
    assert f"{len(largest.events):,} events" in explorer.panel()
    before = len(explorer.evidence())
    explorer.frame.click("#panel > button:last-child")
    assert len(explorer.evidence()) > before
