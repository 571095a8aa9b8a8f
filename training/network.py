"""The reader's network and its loss."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel

from personagraph.models.reader.windows import FLAGS, RELATIONS
from training.loop import BATCH_TOKENS, padded
from training.targets import IGNORED, Targets

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
POINTER_WIDTH = 64
MIDDLE_LAYER = 4
ENCODER_RATE = 2e-4
# The loss on attributes, against that on relations. Both are sums over tokens.
FLAG_WEIGHTS = (0.7, 1.0, 0.3, 0.3, 0.3, 0.08)
OWNER_WEIGHT = 0.5


class Network(nn.Module):
    """MiniLM with three heads on each token: its relation, its flags, and a pointer to its owner."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(
            ENCODER, add_pooling_layer=False, attention_probs_dropout_prob=0.0, attn_implementation="eager"
        )
        self.encoder.embeddings.word_embeddings.requires_grad_(False)  # unseen words keep their meaning
        self.widths = [len(RELATIONS), len(FLAGS), POINTER_WIDTH, POINTER_WIDTH]
        self.heads = nn.Linear(self.encoder.config.hidden_size, sum(self.widths))

    def logits(self, ids: Tensor, segments: Tensor, mask: Tensor | None = None) -> tuple[Tensor, ...]:
        """The three heads' logits, and each token's state in a middle layer and in the last."""
        layers = self.encoder(ids, mask, segments, output_hidden_states=True).hidden_states
        relations, flags, queries, keys = self.heads(layers[-1]).split(self.widths, dim=-1)
        owners = queries @ keys.transpose(1, 2) / POINTER_WIDTH**0.5
        return relations, flags, owners, torch.cat([layers[MIDDLE_LAYER], layers[-1]], dim=-1)

    def forward(self, ids: Tensor, segments: Tensor) -> tuple[Tensor, ...]:
        relations, flags, owners, hidden = self.logits(ids, segments)
        return relations.softmax(-1), flags.sigmoid(), owners.softmax(-1), hidden

    def loss(self, batch: Sequence[Targets]) -> Tensor:
        ids, segments = (
            padded([t.window.ids for t in batch], 0),
            padded([t.window.segments for t in batch], 0),
        )
        mask, allowed = ids > 0, padded([t.relations for t in batch], True)
        relations, flags, owners, _ = self.logits(ids, segments, mask)
        relation_loss = -relations.log_softmax(-1).masked_fill(~allowed, -1e4).logsumexp(-1).sum()
        truth = padded([t.flags for t in batch], IGNORED)
        weights = (truth != IGNORED) * torch.tensor(FLAG_WEIGHTS)
        flag_loss = functional.binary_cross_entropy_with_logits(
            flags, truth.clamp(min=0), weights, reduction="sum"
        )
        pointers = owners.masked_fill(~mask[:, None], -1e4).transpose(1, 2)
        pointed = padded([t.owners for t in batch], IGNORED)
        owner_loss = functional.cross_entropy(pointers, pointed, ignore_index=IGNORED, reduction="sum")
        return (relation_loss + flag_loss + OWNER_WEIGHT * owner_loss) / BATCH_TOKENS
