"""What a header from outside the tree offers, read from its tokens: there are too many such headers to parse."""
