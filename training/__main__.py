"""Train the reader, export it, calibrate it and score it. Pass the folder to `PersonaGraph(reader=...)`."""

import argparse
import json
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from random import Random

import numpy as np
import torch
from transformers import AutoTokenizer

from personagraph.models.onnx import load_tokenizer
from personagraph.models.reader import Reader
from personagraph.models.reader.tagger import EVIDENCE_SIZE
from personagraph.models.reader.windows import windows
from training import scoring
from training.augmentation import augmented
from training.corpus import HELD_OUT_STRIDE, Example, load_corpus
from training.export import export, fit_whitening
from training.gate import fit_gate
from training.loop import train
from training.network import ENCODER, ENCODER_RATE, Network
from training.targets import Targets, targets_of

WHITENING_MESSAGES = 1000


def main() -> None:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("out", type=Path, help="the folder to write the reader to")
    parser.add_argument("examples", type=Path, nargs="*", help="files of your own labelled examples")
    parser.add_argument("--data", type=Path, help="a folder with the outside text that the labels refer to")
    parser.add_argument("--epochs", type=int, default=5)
    options = parser.parse_args()

    corpus = load_corpus(options.data, options.examples)
    held_out = [e for e in corpus if e.is_held_out and not e.only_tastes] or corpus[::HELD_OUT_STRIDE]
    unseen = {example.text for example in held_out if len(example.text) > 20} | {e.hash for e in held_out}
    examples = [example for example in corpus if unseen.isdisjoint((example.text, example.hash))]
    print(f"Training on {len(examples):,} messages, with {sum(len(e.labels) for e in examples):,} labels")

    options.out.mkdir(parents=True, exist_ok=True)
    AutoTokenizer.from_pretrained(ENCODER).backend_tokenizer.save(str(options.out / "tokenizer.json"), False)
    tokenizer = load_tokenizer(options.out / "tokenizer.json", "")

    def epoch(random: Random) -> list[Targets]:
        return [each for example in augmented(examples, random) for each in targets_of(example, tokenizer)]

    np.save(options.out / "gate.npy", fit_gate(examples))
    torch.manual_seed(0)
    network = Network()
    train(network, epoch, options.epochs, ENCODER_RATE)
    export(
        network, ["ids", "segments"], ["relations", "flags", "owners", "hidden"], options.out / "reader.onnx"
    )
    print(scoring.score(finish(options.out, examples, held_out), held_out))


def finish(folder: Path, examples: Sequence[Example], held_out: Sequence[Example]) -> Reader:
    """Fit what needs the exported network: the whitening and the calibration."""
    weights = sha256(b"".join((folder / name).read_bytes() for name in ("reader.onnx", "gate.npy")))

    def reader_with(calibration: list[float]) -> Reader:
        card = {"encoder": ENCODER, "messages": len(examples), "sha256": weights.hexdigest()}
        (folder / "reader.json").write_text(json.dumps({**card, "calibration": calibration}, indent=2) + "\n")
        return Reader(folder)

    draft, tokenizer = reader_with([0] * (EVIDENCE_SIZE + 1)), load_tokenizer(folder / "tokenizer.json", "")
    sample = examples[:: max(len(examples) // WHITENING_MESSAGES, 1)]
    np.save(
        folder / "whitening.npy",
        fit_whitening(draft, (w for e in sample for w in windows(tokenizer, "", e.text))),
    )
    return reader_with(scoring.calibrate(draft, held_out))


if __name__ == "__main__":
    main()
