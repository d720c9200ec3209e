"""What a refactoring means for BUILD and CMake files."""
