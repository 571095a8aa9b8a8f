"""A Matplotlib figure to draw on, in points. It needs no pyplot, no window and no backend."""

import warnings
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.text import Text

from personagraph.records.display import printable

POINTS_AN_INCH = 72
DOTS_AN_INCH = 110
INK, FAINT = "#222222", "#777777"
LIKE, DISLIKE = "#1a7f4b", "#c8312f"
# Matplotlib's own font comes first. The others have Chinese, Japanese and Korean, where they are installed.
FONTS = ("DejaVu Sans", "Noto Sans CJK JP", "Hiragino Sans", "Arial Unicode MS", "Microsoft YaHei")


class Picture(Figure):
    def _repr_png_(self) -> bytes:
        self.savefig(file := BytesIO(), format="png")
        return file.getvalue()


def picture(width: float, height: float) -> Picture:
    figure = Picture((width / POINTS_AN_INCH, height / POINTS_AN_INCH), DOTS_AN_INCH, facecolor="white")
    FigureCanvasAgg(figure)
    return figure


def as_written() -> dict[str, Any]:
    """The options of a text that came from a user."""
    installed = font_manager.get_font_names()
    return {"parse_math": False, "usetex": False, "fontfamily": [font for font in FONTS if font in installed]}


class Canvas:
    def __init__(self, width: float, height: float, title: str) -> None:
        self.figure = picture(width, height)
        self.axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height), frameon=False)
        self.axes.set_axis_off()
        self._options = as_written()
        self.text(14, height - 20, title, size=13, weight="bold")

    def text(self, x: float, y: float, text: str, **options: Any) -> Text:
        chosen: dict[str, Any] = {"va": "center", "size": 9.5, "color": INK, "zorder": 4, **options}
        return self.axes.text(x, y, printable(text), **chosen, **self._options)

    def tag(self, x: float, y: float, text: str, colour: str, **options: Any) -> Text:
        """A text in a rounded box."""
        box = {"boxstyle": "round,pad=0.4", "fc": tint(colour), "ec": colour, "lw": 1.3}
        return self.text(x, y, text, **{"ha": "center", "bbox": box, **options})

    def line(self, start: Any, end: Any, **options: Any) -> None:
        self.axes.plot(*zip(start, end, strict=True), zorder=1, **options)

    def size_of(self, text: Text) -> np.ndarray:
        with warnings.catch_warnings(action="ignore"):  # a missing glyph is reported when it is drawn
            return np.asarray(np.multiply(text.get_window_extent().size, POINTS_AN_INCH / DOTS_AN_INCH))


def tint(colour: str) -> tuple[float, ...]:
    return tuple(0.8 + 0.2 * part for part in to_rgb(colour))
