"""The network that parses questions and finds answers, with its targets and its loss."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from transformers import AutoModelForSequenceClassification

from personagraph.models.questions.network import Tokens, tokenize
from personagraph.models.questions.parser import ANSWER_TYPES, KINDS, RELATIONS, TAGS
from training.loop import BATCH_TOKENS, padded
from training.queries.corpus import SPAN, LabelledQuestion, Pair

ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
ENCODER_RATE = 1.2e-4
IGNORED = -100
SMOOTHING = 0.04
# The encoder's own relevance score is the start of `answers`. It spreads from about -11 to 11.
RELEVANCE_SCALE = 0.3
ANSWER_WEIGHT = 2.0
BOUND_WEIGHT = 0.4
TAG_WEIGHT = 0.4
CLASSES = (len(KINDS), len(RELATIONS), 2, len(ANSWER_TYPES), 2)
CLASS_WEIGHTS = (1.5, 1.5, 0.5, 0.5, 3.0)  # the last, yes or no, has few examples


@dataclass(frozen=True)
class Targets:
    """`classes` has a label for each of `CLASSES`, and `bounds` the first and last token of the answer."""

    tokens: Tokens
    classes: Sequence[int]
    tags: list[int]
    answers: int = IGNORED
    bounds: tuple[int, int] = (IGNORED, IGNORED)

    def __len__(self) -> int:
        return len(self.tokens.ids)


def question_targets(question: LabelledQuestion) -> Targets:
    tokens, (kind, relation, is_past, answer_type, *_) = tokenize(question.text), question.labels
    tags = [0] * len(tokens.ids)
    for number, span in enumerate(SPAN.finditer(question.marked)):
        for token in _within(tokens, 0, span.start() - 2 * number, span.end() - 2 * number - 2):
            tags[token] = span.lastindex or 0
    classes = KINDS.index(kind), RELATIONS.index(relation), int(is_past), ANSWER_TYPES.index(answer_type)
    return Targets(tokens, (*classes, IGNORED), tags)


def pair_targets(pair: Pair) -> Targets:
    tokens = tokenize(pair.question, pair.message)
    inside = (pair.span and _within(tokens, 1, *pair.span)) or [IGNORED]
    classes = *[IGNORED] * (len(CLASSES) - 1), IGNORED if pair.yes is None else int(pair.yes)
    return Targets(tokens, classes, [IGNORED] * len(tokens.ids), int(pair.answers), (inside[0], inside[-1]))


def _within(tokens: Tokens, segment: int, start: int, end: int) -> list[int]:
    placed = enumerate(zip(tokens.segments, tokens.words, strict=True))
    return [n for n, (own, (first, last)) in placed if own == segment and first < end and last > start]


class Network(nn.Module):
    """MiniLM, with heads on the mean of its tokens and on each token."""

    def __init__(self) -> None:
        super().__init__()
        options = {"attention_probs_dropout_prob": 0.0, "attn_implementation": "eager"}
        pretrained = AutoModelForSequenceClassification.from_pretrained(ENCODER, **options)
        self.encoder, width = pretrained.bert, pretrained.config.hidden_size
        self.encoder.embeddings.word_embeddings.requires_grad_(False)  # unseen words keep their meaning
        self.encoder.relevance = pretrained.classifier
        self.encoder.capitals = nn.Embedding.from_pretrained(torch.zeros(2, width), freeze=False)
        self.heads = nn.ModuleList([nn.Linear(width, sum(CLASSES) + 1), nn.Linear(width, len(TAGS) + 2)])

    def logits(self, ids: Tensor, segments: Tensor, capitals: Tensor, mask: Tensor | None) -> list[Tensor]:
        """Those of each of `CLASSES`, then of `answers`, the tags and the bounds."""
        words = self.encoder.embeddings.word_embeddings(ids) + self.encoder.capitals(capitals)
        states = self.encoder(inputs_embeds=words, attention_mask=mask, token_type_ids=segments)
        hidden = states.last_hidden_state
        mean = hidden.mean(1) if mask is None else (hidden * mask[..., None]).sum(1) / mask.sum(1, True)
        *classes, answers = self.heads[0](mean).split([*CLASSES, 1], dim=-1)
        answers = answers + RELEVANCE_SCALE * self.encoder.relevance(states.pooler_output)
        return [*classes, answers[:, 0], *self.heads[1](hidden).split([len(TAGS), 2], dim=-1)]

    def forward(self, ids: Tensor, segments: Tensor, capitals: Tensor) -> tuple[Tensor, ...]:
        *classes, yes, answers, tags, bounds = self.logits(ids, segments, capitals, None)
        parsed = (each.softmax(-1) for each in (*classes, tags))
        return *parsed, answers.sigmoid(), yes.softmax(-1)[:, 1], bounds.softmax(1)

    def loss(self, batch: Sequence[Targets]) -> Tensor:
        ids, segments, capitals = (padded([t.tokens[n] for t in batch], 0) for n in range(3))
        *classes, answers, tags, bounds = self.logits(ids, segments, capitals, ids > 0)
        truth = torch.tensor([t.answers for t in batch])
        smoothed = truth.clamp(min=0) * (1 - SMOOTHING) + SMOOTHING / 2
        loss = binary_cross_entropy_with_logits(
            answers, smoothed, ANSWER_WEIGHT * (truth >= 0), reduction="sum"
        )
        for weight, head, labels in zip(
            CLASS_WEIGHTS, classes, torch.tensor([t.classes for t in batch]).T, strict=True
        ):
            loss += weight * cross_entropy(head, labels, reduction="sum", label_smoothing=SMOOTHING)
        loss += TAG_WEIGHT * cross_entropy(
            tags.transpose(1, 2), padded([t.tags for t in batch], IGNORED), reduction="sum"
        )
        in_text = bounds.masked_fill(segments[..., None] == 0, -1e4)
        loss += BOUND_WEIGHT * cross_entropy(
            in_text, torch.tensor([t.bounds for t in batch]), reduction="sum"
        )
        return loss / BATCH_TOKENS
