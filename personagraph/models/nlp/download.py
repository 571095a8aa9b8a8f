"""Finding a spaCy pipeline's files, and downloading them if needed: spaCy's models are not on PyPI."""

import logging
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from personagraph.models.loading import announce_download, cache_folder
from personagraph.records import ModelError

logger = logging.getLogger(__name__)

CONDA_CLIENTS = ("micromamba", "mamba", "conda")
FETCH_TIMEOUT_SECONDS = 900

_PACKAGE_NAME = re.compile(r"[a-z]{2,3}_[a-z0-9_]+")


def locate_pipeline(source: str) -> str | Path:
    """What to give `spacy.load`: a folder, an installed package, a cached copy, or else a new download."""
    if Path(source).is_dir():
        return Path(source)
    if source.isidentifier() and find_spec(source):
        return source
    if not _PACKAGE_NAME.fullmatch(source):
        raise ModelError(
            f"The spaCy pipeline {source!r} is neither a folder nor a model's name, such as en_core_web_sm."
        )
    folder = cache_folder() / f"spacy-{_spacy_series()}" / source
    try:
        if not folder.is_dir():
            _fetch(source, folder)
    except OSError as error:
        raise ModelError(
            f"Cannot write to {folder.parent}: {error.strerror}. Set PERSONAGRAPH_CACHE to another folder."
        ) from error
    return folder


def _spacy_series() -> str:
    return ".".join(version("spacy").split(".")[:2])


def _fetch(name: str, folder: Path) -> None:
    """Try each source in turn. Processes may do this at once, as each unpacks into a folder of its own."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    for origin, command in _fetch_commands(name):
        announce_download(f"the spaCy pipeline {name} from {origin}")
        with TemporaryDirectory(dir=folder.parent) as scratch:
            target = Path(scratch, "files")
            try:
                _run([*command, str(target)])
            except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
                reason = (error.stderr or b"").decode(errors="replace").strip().rpartition("\n")[2]
                logger.warning("Could not fetch %s from %s: %s", name, origin, reason or error)
            else:
                if config := next(target.glob(f"**/{name}/{name}-*/config.cfg"), None):
                    _install(config.parent, folder)
        if folder.is_dir():  # installed by this process, or meanwhile by another
            return
    raise ModelError(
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


def _install(files: Path, folder: Path) -> None:
    """Move the files in one rename, so that no process sees half a model. Another may get there first."""
    try:
        files.rename(folder)
    except OSError:
        if not folder.is_dir():
            raise
