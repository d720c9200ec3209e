"""The flags that the tree defines, and the files that name them."""
