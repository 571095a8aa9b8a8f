"""A user's calls that write files and draw pictures."""

import os
from typing import TYPE_CHECKING, Any

from personagraph.api import arguments
from personagraph.api.user.handle import Handle
from personagraph.explore.page import Page
from personagraph.progress import ProgressChoice, show_progress
from personagraph.queries import Mode
from personagraph.records import Prompt
from personagraph.runtime.exports import Exporter
from personagraph.runtime.queries import CONTEXT_TOKENS
from personagraph.runtime.training.adapters import ADAPTER_CONTEXT_TOKENS, train_adapter
from personagraph.runtime.training.export import TrainingFormat, write_training_data

if TYPE_CHECKING:
    import networkx
    from matplotlib.figure import Figure


class ExportCalls(Handle):
    def export(self, path: str | os.PathLike[str]) -> None:
        """Write the user's data to a file that only its owner can read.

        Args:
            path: A ".json" file gets everything, and `ingest` reads it back. A ".graphml" file gets the
                graph, and a ".csv" file the events.

        Raises:
            InputError: The suffix is none of these, or the file cannot be written.
        """
        self._exporter.write(arguments.path(path))

    def export_training_data(
        self,
        path: str | os.PathLike[str],
        *,
        format: TrainingFormat = "chat",
        max_tokens: int = CONTEXT_TOKENS,
        prompt: Prompt | None = None,
    ) -> int:
        """Write examples for fine-tuning, as JSON Lines.

        Args:
            path: The file to write.
            format: "chat" for replies with their context. "openai-dpo" or "trl-dpo" for pairs from feedback.
            max_tokens, prompt: As for `context`.

        Returns:
            The number of examples written.
        """
        queries = self._queries(max_tokens, prompt=prompt)
        return write_training_data(
            queries, arguments.path(path), arguments.choice("format", format, TrainingFormat)
        )

    def train_adapter(
        self,
        path: str | os.PathLike[str],
        *,
        max_tokens: int = ADAPTER_CONTEXT_TOKENS,
        prompt: Prompt | None = None,
        progress: ProgressChoice = None,
    ) -> int:
        """Train a LoRA adapter for the graph's `local:` model, on what this user wrote and accepted.

        `ask(adapter=path)` uses it for this user alone, until they forget an event that it saw.

        Args:
            path: The folder to write. Only an earlier adapter of this user's is replaced.
            max_tokens, prompt: As for `context`. Give the `prompt` that `ask` will get.
            progress: As for `PersonaGraph.ingest`.

        Returns:
            The number of examples that it was trained on.

        Raises:
            InputError: The graph has no `local:` model, the user has no examples, or the folder is taken.
            ModelError: The model could not be loaded.
        """
        queries = self._queries(max_tokens, prompt=prompt)
        with show_progress(progress) as bar:
            return train_adapter(queries, arguments.path(path).expanduser(), bar)

    def to_networkx(self) -> "networkx.MultiDiGraph[str]":
        """Return the whole graph. Each node has a `kind` and a `label`, and each edge a `relation`."""
        return self._exporter.networkx()

    def to_igraph(self) -> Any:
        """Return the graph of `to_networkx` as an `igraph.Graph`."""
        return self._exporter.igraph()

    def plot(self, query: str | None = None, *, mode: Mode = "auto") -> "Figure":
        """Draw the user's themes, likes and dislikes, and return the Matplotlib figure.

        Args:
            query: Draw only the part of the graph behind this query's hits.
            mode: As for `search`.
        """
        if query is None:
            return self._exporter.plot_overview()
        return self._exporter.plot_search(arguments.query(query), arguments.query_options(mode=mode))

    def plot_timeline(self) -> "Figure":
        """Draw when each preference held, and return the Matplotlib figure."""
        return self._exporter.plot_timeline()

    def explore(self, path: str | os.PathLike[str] = "graph.html") -> Page:
        """Write a web page in which to search and click through the graph. It works offline.

        Args:
            path: The ".html" file to write.

        Returns:
            The page, which shows inline in a notebook.
        """
        return self._exporter.write_page(arguments.path(path))

    @property
    def _exporter(self) -> Exporter:
        return Exporter(self._services, self.id)
