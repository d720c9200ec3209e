"""Cutting, copying and pasting the C++ statements that add passes to a pass manager."""
