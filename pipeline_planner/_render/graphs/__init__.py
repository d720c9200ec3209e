"""Views of the tree as graphs, and their DOT, Mermaid and pictures."""
