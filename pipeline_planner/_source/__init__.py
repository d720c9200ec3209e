"""Sources of bytes (work tree, git revision, overlay), the cache, and the journalled apply."""
