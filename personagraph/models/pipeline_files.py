"""Finding a spaCy pipeline's files, and fetching them if need be: spaCy's models are not on PyPI."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from personagraph.models.fetching import announce, cache_folder
from personagraph.records import PersonaGraphError

CONDA_CLIENTS = ("micromamba", "mamba", "conda")
FETCH_TIMEOUT_SECONDS = 900

_PACKAGE_NAME = re.compile(r"[a-z]{2,3}_[a-z0-9_]+")


def locate_pipeline(source: str) -> str | Path:
    """Look for a folder or an installed package, then in the cache, and only then on the network."""
    if Path(source).is_dir():
        return Path(source)
    if source.isidentifier() and find_spec(source):
        return source
    if not _PACKAGE_NAME.fullmatch(source):
        raise PersonaGraphError(
            f"The spaCy pipeline {source!r} is neither a folder nor a model's name, such as en_core_web_sm."
        )
    home = cache_folder() / f"spacy-{_spacy_series()}" / source
    try:
        if not home.is_dir():
            _fetch(source, home)
    except OSError as error:
        raise PersonaGraphError(
            f"Cannot write to {home.parent}: {error.strerror}. Set PERSONAGRAPH_CACHE to another folder."
        ) from error
    return home


def _spacy_series() -> str:
    return ".".join(version("spacy").split(".")[:2])


def _fetch(name: str, home: Path) -> None:
    home.parent.mkdir(parents=True, exist_ok=True)
    for origin, command in _fetch_commands(name):
        announce(f"the spaCy pipeline {name} from {origin}")
        with TemporaryDirectory(dir=home.parent) as scratch:
            target = Path(scratch, "files")
            with suppress(subprocess.SubprocessError):
                _run([*command, str(target)])
                for config in target.glob(f"**/{name}/{name}-*/config.cfg"):
                    return _install(config.parent, home)
    raise PersonaGraphError(
        f"The spaCy pipeline {name} is not installed and could not be fetched. With a network, run: "
        f"python -m spacy download {name}"
    )


def _fetch_commands(name: str) -> Iterator[tuple[str, list[str]]]:
    """Commands that unpack the model into a folder, which they take as their last argument."""
    yield "spaCy's releases", [sys.executable, "-m", "spacy", "download", name, "--no-deps", "--target"]
    for client in filter(None, map(shutil.which, CONDA_CLIENTS)):
        package = f"spacy-model-{name}={_spacy_series()}"
        options = ["--yes", "--no-deps", "--override-channels", "--channel", "conda-forge"]
        yield f"conda-forge, with {Path(client).name}", [client, "create", package, *options, "--prefix"]


def _run(command: list[str]) -> None:
    subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=FETCH_TIMEOUT_SECONDS
    )


def _install(files: Path, home: Path) -> None:
    """One rename, so that no process ever sees half a model. Another process may get there first."""
    try:
        files.rename(home)
    except OSError:
        if not home.is_dir():
            raise
