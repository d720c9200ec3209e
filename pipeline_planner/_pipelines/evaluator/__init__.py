"""A symbolic interpreter for the part of C++ in which pipelines are built."""
