"""An assistant for the terminal that remembers its user from one run to the next.

    python examples/chat.py MODEL USER

It uses OPENAI_API_KEY and, for another endpoint than OpenAI's, OPENAI_BASE_URL. End it with Ctrl-D.
"""

import sys

from openai import OpenAI

from personagraph import PersonaGraph
from personagraph.integrations.openai import personalize


def chat(model: str, user: str) -> None:
    with PersonaGraph("users.db") as graph:
        client = personalize(OpenAI(), graph)
        messages = [{"role": "system", "content": "You are a helpful assistant. Be brief."}]
        print("> ", end="", flush=True)
        for line in sys.stdin:
            messages.append({"role": "user", "content": line.strip()})
            reply = ""
            for chunk in client.chat.completions.create(
                model=model, messages=messages, user=user, stream=True
            ):
                piece = (chunk.choices and chunk.choices[0].delta.content) or ""
                print(piece, end="", flush=True)
                reply += piece
            messages.append({"role": "assistant", "content": reply})
            print("\n> ", end="", flush=True)
        print(f"\n{graph.user(user).profile()}")


if __name__ == "__main__":
    chat(*sys.argv[1:])
