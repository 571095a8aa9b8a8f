"""Drawing helpers for the plots. They need neither pyplot nor a display. Lengths are in points."""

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

POINTS_PER_INCH = 72
DPI = 110
DARK, MUTED = "#222222", "#777777"
LIKE, DISLIKE = "#1a7f4b", "#c8312f"
# Matplotlib's own font comes first. The others have Chinese, Japanese and Korean, where they are installed.
FONTS = ("DejaVu Sans", "Noto Sans CJK JP", "Hiragino Sans", "Arial Unicode MS", "Microsoft YaHei")


class NotebookFigure(Figure):
    """A figure that a notebook displays even though pyplot has not been imported."""

    def _repr_png_(self) -> bytes:
        self.savefig(file := BytesIO(), format="png")
        return file.getvalue()


def new_figure(width: float, height: float) -> NotebookFigure:
    figure = NotebookFigure((width / POINTS_PER_INCH, height / POINTS_PER_INCH), DPI, facecolor="white")
    FigureCanvasAgg(figure)
    return figure


def plain_text_options() -> dict[str, Any]:
    """Text options that stop Matplotlib from reading a user's text as a formula."""
    installed = font_manager.get_font_names()
    return {"parse_math": False, "usetex": False, "fontfamily": [font for font in FONTS if font in installed]}


class Canvas:
    """A titled figure without visible axes, whose origin is at the bottom left."""

    def __init__(self, width: float, height: float, title: str) -> None:
        self.figure = new_figure(width, height)
        self.axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height), frameon=False)
        self.axes.set_axis_off()
        self._options = plain_text_options()
        self.text(14, height - 20, title, size=13, weight="bold")

    def text(self, x: float, y: float, text: str, **options: Any) -> Text:
        style: dict[str, Any] = {"va": "center", "size": 9.5, "color": DARK, "zorder": 4, **options}
        return self.axes.text(x, y, printable(text), **style, **self._options)

    def boxed_text(self, x: float, y: float, text: str, colour: str, **options: Any) -> Text:
        box = {"boxstyle": "round,pad=0.4", "fc": tint(colour), "ec": colour, "lw": 1.3}
        return self.text(x, y, text, **{"ha": "center", "bbox": box, **options})

    def line(self, start: Any, end: Any, **options: Any) -> None:
        self.axes.plot(*zip(start, end, strict=True), zorder=1, **options)

    def size_of(self, text: Text) -> np.ndarray:
        with warnings.catch_warnings(action="ignore"):  # a missing glyph is reported when it is drawn
            return np.asarray(np.multiply(text.get_window_extent().size, POINTS_PER_INCH / DPI))


def tint(colour: str) -> tuple[float, ...]:
    """A pale version of a colour."""
    return tuple(0.8 + 0.2 * part for part in to_rgb(colour))
