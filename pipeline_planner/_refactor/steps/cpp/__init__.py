"""Steps that move C++ declarations and make C++ files."""
