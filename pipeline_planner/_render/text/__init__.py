"""Answers as text: for a terminal, and as Markdown, SARIF, a mailbox or a planner.toml."""
