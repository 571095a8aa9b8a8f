"""User: everything that can be asked of one user's graph. Each module has one group of its calls."""

from collections.abc import Iterable

from personagraph.api.user.exports import ExportCalls
from personagraph.api.user.items import ItemCalls
from personagraph.api.user.knowledge import KnowledgeCalls
from personagraph.api.user.log import LogCalls
from personagraph.api.user.questions import QuestionCalls
from personagraph.records.display import Block, Renderable


class User(LogCalls, KnowledgeCalls, QuestionCalls, ItemCalls, ExportCalls, Renderable):
    """One user's graph, from `PersonaGraph.user`. Each call sees every earlier write, by any process.

    The examples use `ana`, a made-up user of `personagraph.sample`.
    """

    def _blocks(self) -> Iterable[Block]:
        return self.profile()._blocks()

    def __repr__(self) -> str:
        return f"User({self.id!r})"
