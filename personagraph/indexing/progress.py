"""Showing how far a long job is: in a terminal, in a notebook, or to a function."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")
Listener: TypeAlias = Callable[[str, int, int | None], None]
ProgressChoice: TypeAlias = bool | Listener | None

QUIET_SECONDS = 1.0
REFRESH_SECONDS = 0.2


class Progress:
    """Tells a listener the stage, how much is done, and the total if that is known."""

    def __init__(self, listener: Listener | None, quiet_seconds: float = 0) -> None:
        self.done = 0
        self._listener = listener
        self._stage = ""
        self._total: int | None = None
        self._shown_from = self._next = time.monotonic() + quiet_seconds

    def start(self, stage: str, total: int | None) -> None:
        self._stage, self._total, self.done, self._next = stage, total, 0, self._shown_from
        self.advance(0)

    def advance(self, count: int) -> None:
        self.done += count
        if self._listener and (now := time.monotonic()) >= (
            self._shown_from if self.done == self._total else self._next
        ):
            self._next = now + REFRESH_SECONDS
            self._listener(self._stage, self.done, self._total)

    def counting(self, stage: str, items: Iterable[T]) -> Iterator[T]:
        self.start(stage, None)
        for item in items:
            self.advance(1)
            yield item


@contextmanager
def show_progress(choice: ProgressChoice) -> Iterator[Progress]:
    """With None, a bar appears only where a person is watching, and only if the job lasts."""
    if callable(choice):
        yield Progress(choice)
    elif choice or (choice is None and (_in_notebook() or (sys.stderr and sys.stderr.isatty()))):
        with ExitStack() as stack:
            yield Progress(
                _notebook_bar() if _in_notebook() else _terminal_bar(stack), 0 if choice else QUIET_SECONDS
            )
    else:
        yield Progress(None)


def _in_notebook() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


def _notebook_bar() -> Listener:
    """Plain HTML, because Rich's bar needs ipywidgets."""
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

    columns = (
        "{task.description}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    bar = progress.Progress(*columns, console=Console(stderr=True), redirect_stdout=False)
    tasks: dict[str, Any] = {}

    def listen(stage: str, done: int, total: int | None) -> None:
        if not tasks:
            stack.enter_context(bar)
        if stage not in tasks:
            for finished in bar.task_ids:
                bar.remove_task(finished)
            tasks[stage] = bar.add_task(stage, total=total)
        bar.update(tasks[stage], completed=done)

    return listen
