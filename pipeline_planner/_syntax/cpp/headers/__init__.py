"""What a header from outside the tree offers, read from its tokens.

Nothing here is edited, so no spans are needed, and a file reaches too much of it to build item trees. For the 300
headers (9 MB) behind one pass of IREE, this takes 1.3 s and caches 0.7 MB; `cpp.items` takes 4.3 s and caches 11 MB,
which every later plan would load. A test checks that the two find the same declarations.
"""
