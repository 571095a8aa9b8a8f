"""Where fetched files go, and manners while fetching them."""

import os
import sys
import warnings
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("PERSONAGRAPH_CACHE") or user_cache_path("personagraph"))


def announce(fetching: str) -> None:
    print(f"personagraph: fetching {fetching}", file=sys.stderr, flush=True)


def quiet_hub() -> None:
    """Call before huggingface_hub is imported: no telemetry, and no nagging for ipywidgets in a notebook."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    warnings.filterwarnings("ignore", "IProgress not found")
