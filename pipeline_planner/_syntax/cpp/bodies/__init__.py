"""C++ definitions with their bodies, as small trees that can be cached and evaluated."""
