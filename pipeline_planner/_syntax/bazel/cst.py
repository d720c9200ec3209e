"""libcst, imported on first use. It takes 0.2 s to import, and most runs edit no BUILD file.

A module that uses it needs `from __future__ import annotations`, and must not use it while it is being imported.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from libcst import *  # noqa: F403
    from libcst import metadata as metadata
else:

    def __getattr__(name):
        if name.startswith("__"):
            raise AttributeError(name)
        import libcst

        return globals().setdefault(name, getattr(libcst, name))
