"""Reporting a long job's progress to a Rich bar, a notebook or a callback."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeAlias, TypeVar

T = TypeVar("T")
Listener: TypeAlias = Callable[[str, int, int | None], None]
ProgressChoice: TypeAlias = bool | Listener | None

DELAY_SECONDS = 1.0
REFRESH_SECONDS = 0.2


class Progress:
    """Counts work, and calls `listener(stage, done, total)` at a limited rate after an initial delay."""

    def __init__(self, listener: Listener | None, delay: float = 0) -> None:
        self.done = 0
        self._listener = listener
        self._stage = ""
        self._total: int | None = None
        self._first_report = self._next_report = time.monotonic() + delay

    def start(self, stage: str, total: int | None) -> None:
        self._stage, self._total, self.done = stage, total, 0
        self._next_report = self._first_report
        self.advance(0)

    def advance(self, count: int) -> None:
        self.done += count
        due = self._first_report if self.done == self._total else self._next_report
        if self._listener and (now := time.monotonic()) >= due:
            self._next_report = now + REFRESH_SECONDS
            self._listener(self._stage, self.done, self._total)

    def counting(self, stage: str, items: Iterable[T]) -> Iterator[T]:
        self.start(stage, None)
        for item in items:
            self.advance(1)
            yield item


@contextmanager
def show_progress(choice: ProgressChoice) -> Iterator[Progress]:
    """Yield a job's `Progress`. With None, a bar appears only in a terminal or notebook, after a delay."""
    if callable(choice):
        yield Progress(choice)
    elif choice or (choice is None and (_in_notebook() or (sys.stderr and sys.stderr.isatty()))):
        with ExitStack() as stack:
            bar = _notebook_bar() if _in_notebook() else _terminal_bar(stack)
            yield Progress(bar, 0 if choice else DELAY_SECONDS)
    else:
        yield Progress(None)


def _in_notebook() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


def _notebook_bar() -> Listener:
    """Draw the bar as plain HTML, because Rich's needs ipywidgets in a notebook."""
    from IPython.display import DisplayHandle

    handle = DisplayHandle()
    show = handle.display

    def listen(stage: str, done: int, total: int | None) -> None:
        nonlocal show
        count = f"{done:,} of {total:,}" if total else f"{done:,}"
        bar = f'<progress value="{done}" max="{total}"></progress>' if total else "<progress></progress>"
        show({"text/html": f"{stage} {bar} {count}", "text/plain": f"{stage}: {count}"}, raw=True)
        show = handle.update

    return listen


def _terminal_bar(stack: ExitStack) -> Listener:
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    console = Console(stderr=True)
    bar = progress.Progress("{task.description}", *columns, console=console, redirect_stdout=False)
    tasks: dict[str, progress.TaskID] = {}

    def listen(stage: str, done: int, total: int | None) -> None:
        if not tasks:
            stack.enter_context(bar)
        if stage not in tasks:
            for finished in bar.task_ids:
                bar.remove_task(finished)
            tasks[stage] = bar.add_task(stage, total=total)
        bar.update(tasks[stage], completed=done)

    return listen
