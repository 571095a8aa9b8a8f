import warnings
from itertools import combinations

import pytest

from tests.helpers import messages, office_talk

pytestmark = [pytest.mark.filterwarnings("error::UserWarning"), pytest.mark.real_models]


def labels(figure):
    figure.canvas.draw()
    return {text: text.get_window_extent() for text in figure.axes[0].texts if text.get_visible()}


def assert_readable(figure):
    boxes = labels(figure)
    assert [(a, b) for a, b in combinations(boxes, 2) if boxes[a].overlaps(boxes[b])] == []
    assert [
        text for text, box in boxes.items() if not all(figure.bbox.contains(*p) for p in box.corners())
    ] == []


def test_the_graph_tells_likes_from_dislikes_and_no_labels_collide(ana):
    figure = ana.plot()
    colours = {text.get_text(): text.get_color() for text in labels(figure)}
    assert len({colours["hiking"], colours["peanuts"], colours["Biscuit"]}) == 3
    assert_readable(figure)
    assert figure._repr_png_() == ana.plot()._repr_png_()


def test_long_names_do_not_collide(graph):
    themes = ["guitar", "garden", "football", "baking", "astronomy", "sailing", "chess", "pottery", "opera"]
    graph.ingest(
        {"user": "ana", "kind": "like", "title": f"WWW {theme} {theme} manual number {n}", "tags": [theme]}
        for theme in themes
        for n in range(12)
    )
    figure = graph.user("ana").plot()
    assert_readable(figure)
    assert len(labels(figure)) > 40


def test_a_query_shows_its_path_and_its_hits(ana):
    figure = ana.plot("Where does my brother work?")
    texts = [text.get_text() for text in labels(figure)]
    assert "Tomas\n(the brother)" in texts
    assert any("observatory" in text for text in texts)
    assert_readable(figure)


def test_the_timeline_ends_a_like_where_the_dislike_begins(user_who_said):
    (axes,) = user_who_said("I love sushi.", "Hello.", "I can't stand sushi any more.").plot_timeline().axes
    like, dislike = sorted(axes.patches, key=lambda bar: bar.get_x())
    assert [label.get_text() for label in axes.get_yticklabels()] == ["sushi"]
    assert (like.get_width(), dislike.get_x() - like.get_x()) == (2, 2)
    assert (like.get_hatch(), dislike.get_hatch()) == (None, "///")


@pytest.mark.parametrize(
    "events",
    [
        [],
        [{"text": "..."}],
        [{"item": "7", "value": 5}],
        [{"text": "I love tea."}],
        messages(*office_talk(30)),
    ],
    ids=["none", "no entity", "no vector", "no time", "no preference"],
)
def test_every_picture_is_drawn_of_a_bare_history(graph, events):
    graph.ingest(events, user="ana")
    user = graph.user("ana")
    for figure in (
        user.plot(),
        user.plot("tea"),
        user.plot(""),
        user.plot("tea", mode="flat"),
        user.plot_timeline(),
    ):
        assert figure._repr_png_().startswith(b"\x89PNG")


def test_text_is_never_read_as_a_formula(mallory):
    warnings.filterwarnings("ignore", "Glyph")
    for figure in (mallory.plot(), mallory.plot("$\\frac{$"), mallory.plot_timeline()):
        assert figure._repr_png_().startswith(b"\x89PNG")
