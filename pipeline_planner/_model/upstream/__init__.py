"""What is known of the headers from outside the tree: LLVM's, MLIR's and the standard library's."""
