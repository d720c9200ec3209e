"""Reads lit tests, and the flags that any text names."""
