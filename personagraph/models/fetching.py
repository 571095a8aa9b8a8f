"""Manners when a model comes from the network."""

import os
import sys
import warnings


def announce(fetching: str) -> None:
    print(f"personagraph: fetching {fetching}", file=sys.stderr, flush=True)


def quiet_hub() -> None:
    """Call before huggingface_hub is imported: no telemetry, and no nagging for ipywidgets in a notebook."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    warnings.filterwarnings("ignore", "IProgress not found")
