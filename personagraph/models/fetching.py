"""Where fetched files go, and manners while fetching them."""

import os
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from platformdirs import user_cache_path

from personagraph.records import PersonaGraphError

T = TypeVar("T")


def cache_folder() -> Path:
    return Path(os.environ.get("PERSONAGRAPH_CACHE") or user_cache_path("personagraph"))


def announce(fetching: str) -> None:
    print(f"personagraph: fetching {fetching}", file=sys.stderr, flush=True)


def quiet_hub() -> None:
    """Call before huggingface_hub is imported: no telemetry, and no nagging for ipywidgets in a notebook."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    warnings.filterwarnings("ignore", "IProgress not found")


def load_pretrained(load: Callable[..., T], role: str, name: str) -> T:
    """From Hugging Face's cache if it is there, so that no network is needed."""
    with suppress(OSError, ValueError):
        return load(local_files_only=True)
    announce(f"the {role} {name} from Hugging Face")
    try:
        return load()
    except Exception as error:
        raise PersonaGraphError(
            f"Could not load the {role} {name!r} ({type(error).__name__}). "
            "Check its name or path, and the network."
        ) from error
