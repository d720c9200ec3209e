"""Mends what moving text broke. Every refactoring ends here, so none has rules of its own for names or includes."""
