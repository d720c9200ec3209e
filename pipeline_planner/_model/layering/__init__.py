"""The parts of the tree, what they depend on, and what they may depend on."""
