"""A user's tools, served over the Model Context Protocol."""

import asyncio
from importlib.metadata import version
from typing import Any

from personagraph.api import Tools
from personagraph.records import PersonaGraphError
from personagraph.records.errors import missing_extra

try:
    from mcp import types
    from mcp.server.lowlevel import Server
    from mcp.server.stdio import stdio_server
except ImportError as error:
    raise missing_extra("The MCP server", "mcp") from error

WRITING_TOOLS = ("remember",)


async def serve(tools: Tools) -> None:
    """Serves the tools on standard input and output until the client disconnects."""

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_mcp_tool(**schema["function"]) for schema in tools.schemas])

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            text, failed = await asyncio.to_thread(tools.dispatch, call.name, call.arguments or {}), False
        except PersonaGraphError as error:
            text, failed = str(error), True
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    server = Server(
        "personagraph", version=version("personagraph"), on_list_tools=list_tools, on_call_tool=call_tool
    )
    server.middleware.clear()  # the SDK's only middleware is for telemetry
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


def _mcp_tool(name: str, description: str, parameters: dict[str, Any]) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=name not in WRITING_TOOLS, destructive_hint=False, open_world_hint=False
    )
    return types.Tool(name=name, description=description, input_schema=parameters, annotations=hints)
