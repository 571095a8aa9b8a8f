import json
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from personagraph.models.onnx import load_tokenizer
from personagraph.models.reader import Reader
from personagraph.models.reader.tagger import BUILT_IN
from personagraph.models.reader.windows import RELATIONS
from training.augmentation import augmented
from training.corpus import load_corpus, read_examples
from training.targets import targets_of

ROOT = Path(__file__).parents[2]


def examples_in(tmp_path, text, encoding="utf-8"):
    (tmp_path / "own.txt").write_text(text, encoding)
    return list(read_examples(tmp_path / "own.txt"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_line_gives_a_message_and_its_labels(tmp_path, encoding):
    line = "# Mine\r\n\r\nTried kimchi? >> Love it. My son did too || like!^: kimchi | ~like^@son: kimchi\r\n"
    (example,) = examples_in(tmp_path, line, encoding)
    assert (example.before, example.text) == ("Tried kimchi?", "Love it. My son did too")
    assert [(x.relation, x.start, x.in_before, x.degree, x.who, x.ended) for x in example.labels] == [
        ("like", 6, True, "!", None, False),
        ("like", 6, True, "", "son", True),
    ]


@pytest.mark.parametrize(
    ("label", "cause"),
    [("like: rap", "'rap' is not in the message"), ("adores: jazz", "not a relation"), ("jazz", "the form")],
)
def test_a_bad_label_is_named_with_its_line(tmp_path, label, cause):
    with pytest.raises(SystemExit, match=f"line 2: .*{cause}"):
        examples_in(tmp_path, f"Hello\nI love jazz || {label}")


def test_labels_become_targets_for_their_tokens(tmp_path):
    (example,) = examples_in(tmp_path, "My son hates eggs || has_person: son | dislike@son: eggs")
    (targets,) = targets_of(example, load_tokenizer(BUILT_IN / "tokenizer.json", ""))
    relations = [RELATIONS[row.argmax()] for row in targets.relations[2:-1]]
    assert (relations, targets.owners[3], targets.owners[5]) == (
        ["none", "has_person", "none", "dislike"],
        0,
        3,
    )


def test_the_labels_stay_on_their_words_when_examples_are_varied():
    examples = load_corpus(None, [])[::10]
    varied = list(augmented(examples, Random(0)))
    assert len({e.text for e in varied} - {e.text for e in examples}) > len(examples) / 4
    assert sum(len(e.labels) for e in varied) == sum(len(e.labels) for e in examples)
    for example in varied:
        for label in example.labels:
            assert (example.before if label.in_before else example.text)[
                label.start : label.end
            ] == label.span


@pytest.mark.full
def test_one_command_trains_a_reader_on_labels_of_your_own(tmp_path):
    things = [
        f"{size} {kind}" for size in ("red", "old", "tiny", "wild") for kind in ("boats", "pears", "maps")
    ]
    lines = [f"{lead}I zorp {x}. || like: {x}" for lead in ("", "Well, ", "Yes. ", "So ") for x in things]
    lines += [f"{lead}Who sells {x}?" for lead in ("", "Well, ", "Yes. ", "So ") for x in things]
    (tmp_path / "own.txt").write_text("\n".join(lines))
    # Without the project's own examples, training takes seconds.
    code = "import training.corpus as c, training.__main__ as m; c.HERE /= 'none'; m.main()"
    arguments = [tmp_path / "reader", tmp_path / "own.txt", "--epochs", "20"]
    done = subprocess.run([sys.executable, "-c", code, *arguments], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "held-out messages" in done.stdout
    assert json.loads((tmp_path / "reader/reader.json").read_text())["messages"] > 80
    spans = Reader(tmp_path / "reader").read("", "I zorp green kites.").spans
    assert [(span.relation, span.text) for span in spans] == [("like", "green kites")]
