"""Adapters to other frameworks. Those for LangChain and MCP need the pip extra of the same name."""
