"""Loading a model at its first use, and sharing it between threads."""

import logging
import os
import sys
import threading
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from platformdirs import user_cache_path

from personagraph.records import ModelError
from personagraph.records.errors import missing_extra

logger = logging.getLogger(__name__)

T = TypeVar("T")


def cache_folder() -> Path:
    """The folder for personagraph's own downloads."""
    return Path(os.environ.get("PERSONAGRAPH_CACHE") or user_cache_path("personagraph"))


def announce_download(what: str) -> None:
    """Tell the user why the call is slow. This is printed, so that no logging level can hide it."""
    print(f"personagraph: fetching {what}", file=sys.stderr, flush=True)


def configure_hub() -> None:
    """Switch off Hugging Face's telemetry and its ipywidgets warning. Call this before importing it."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    warnings.filterwarnings("ignore", "IProgress not found")


def load_pretrained(load: Callable[..., T], role: str, name: str) -> T:
    """Load a Hugging Face model, using the network only if it is not in the cache."""
    try:
        return load(local_files_only=True)
    except (OSError, ValueError) as error:
        logger.debug("The %s %s did not load from the cache: %s", role, name, error)
    announce_download(f"the {role} {name} from Hugging Face")
    try:
        return load()
    except Exception as error:
        raise ModelError(
            f"Could not load the {role} {name!r} ({type(error).__name__}). "
            "Check its name or path, and the network."
        ) from error


def load_sentence_transformer(class_name: str, role: str, name: str) -> Any:
    """Load a model through the sentence-transformers class of that name."""
    configure_hub()
    try:
        import sentence_transformers
    except ImportError as error:
        raise missing_extra(f"The {role} {name!r}", "sentence-transformers") from error
    return load_pretrained(partial(getattr(sentence_transformers, class_name), name), role, name)


class Lazy(Generic[T]):
    """A value that is loaded once, when the first thread asks for it."""

    def __init__(self, load: Callable[[], T]) -> None:
        self._load = load
        self._lock = threading.Lock()
        self._value: T | None = None

    def get(self) -> T:
        with self._lock:
            if self._value is None:
                self._value = self._load()
            return self._value


class FairLock:
    """A lock for a shared model, which a thread cannot take twice in a row while another waits.

    A plain lock usually goes back to the thread that has just released it, so a loop over the batches of
    one large import would keep every other user waiting.
    """

    def __init__(self) -> None:
        self._next_in_line = threading.Lock()
        self._lock = threading.Lock()

    def __enter__(self) -> None:
        with self._next_in_line:
            self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()
