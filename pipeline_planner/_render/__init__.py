"""Results as text, JSON, SARIF, Markdown, DOT and HTML."""
