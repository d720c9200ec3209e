"""One module for each refactoring's request: what a user asks for. Naming one in advice loads none of the machinery."""
