import asyncio
import json
import os
import shutil
import sys

import pytest

pytestmark = [pytest.mark.full, pytest.mark.real_models]


def test_a_client_uses_one_users_tools_over_stdio(open_graph, sample_store, tmp_path):
    from mcp import Client, StdioServerParameters

    store = shutil.copy(sample_store, tmp_path)
    command = ["-m", "personagraph", "mcp", "--store", store, "--user", "ana"]
    calls = [
        ("search_history", {"query": "brother", "user": "ben"}),
        ("no_such_tool", None),
        ("remember", {"text": "I love rhubarb."}),
        ("search_history", {"query": "rhubarb", "k": 1}),
    ]

    async def talk():
        async with Client(
            StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))
        ) as client:
            return (await client.list_tools()).tools, [await client.call_tool(*call) for call in calls]

    tools, results = asyncio.run(talk())
    ana = open_graph(store).user("ana")
    assert [(tool.name, tool.input_schema) for tool in tools] == [
        (schema["function"]["name"], schema["function"]["parameters"]) for schema in ana.tools().schemas
    ]
    assert [result.is_error for result in results] == [True, True, False, False]
    assert "user: Extra inputs are not permitted" in results[0].content[0].text
    assert json.loads(results[3].content[0].text)[0]["text"] == ana.events()[-1].text == "I love rhubarb."
