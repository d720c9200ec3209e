"""Steps that move lit tests."""
