"""What the released stores were made from. All of it is made up. The stores depend on every value here."""

import json
import re
import zlib

import numpy as np

from personagraph import Completion

DOCUMENTS = [
    {"id": "orbit", "title": "The Quiet Orbit", "tags": ["science fiction"], "metadata": {"year": 2019}},
    {"id": "moons", "title": "Nine Moons", "text": "A crew drifts past Saturn.", "tags": ["science fiction"]},
    {"id": "harbour", "title": "Harbour Lights", "tags": ["romance"]},
    {"id": "ledger", "title": "The Last Ledger", "tags": ["crime"]},
    {"id": "recalled", "title": "Recalled Rockets", "tags": ["science fiction"]},
]
ANA = [
    {"session": "food", "text": "I love sushi."},
    {"session": "food", "text": "Shall I find a sushi restaurant?", "role": "assistant"},
    {"session": "food", "text": "I am allergic to peanuts."},
    {"session": "food", "text": "I can't stand sushi any more."},
    {"session": "home", "text": "I live in Porto."},
    {"session": "home", "text": "I moved to Lisbon."},
    {"session": "home", "text": "My brother works at Siemens."},
    {"session": "music", "text": "I love jazz."},
    {"session": "music", "text": "Fado, now that is a Sunday well spent."},
    {"session": "secret", "text": "I love skydiving."},
    {"item": "orbit", "value": 5, "scale": [1, 5], "tags": ["cinema"], "metadata": {"screen": 2}},
]
LOG = [
    *({"user": "ana", "id": f"a{n}", "time": f"2025-{n:02}-01", **row} for n, row in enumerate(ANA, start=1)),
    {"user": "ben", "id": "b1", "text": "I hate jazz. I live in Malmö."},
    # Five users are enough for an item to be recommended from the logs.
    *(
        {"user": user, "id": item, "time": "2025-06-01", "kind": "like", "item": item}
        for user in ("ben", "cai", "dev", "eva", "fay")
        for item in ("orbit", "harbour", "recalled")
    ),
]


class HashEmbedder:
    name = "hashed-words-16"

    def embed(self, texts):
        hashes = ([zlib.crc32(word.encode()) % 16 for word in re.findall(r"\w+", t.lower())] for t in texts)
        return [np.bincount(np.array(words, int), minlength=16) for words in hashes]


class ScriptedLLM:
    """Extracts one like that the rules miss, and titles a community by its number of events."""

    name = "scripted"

    def __init__(self):
        self.calls = 0

    def complete(self, messages, *, max_tokens, schema=None):
        self.calls += 1
        shown = json.loads(messages[-1]["content"])
        if schema is None:
            return Completion(f"A theme of {len(shown['events'])}\nWritten by the scripted LLM.")
        fado = {"target": "fado", "polarity": "like", "strength": 0.8, "quote": "Fado"}
        fado |= {"constraint": False, "withdrawn": False}
        found = [
            {"number": turn["number"], "preferences": [fado] * ("Fado" in turn["text"]), "facts": []}
            for turn in shown
        ]
        return Completion(json.dumps({"messages": found}))
