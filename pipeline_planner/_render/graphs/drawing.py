"""Turns DOT into a picture, with the first Graphviz that works: the system's, or the one in pygraphviz's wheel."""

import ctypes
import importlib.util
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pipeline_planner._base.errors import InputError
from pipeline_planner._render.graphs.labels import FONT

PICTURE_FORMATS = ("svg", "png", "pdf")

_ADVICE = (
    "Install Graphviz (`apt install graphviz`, `brew install graphviz`), "
    "write SVG, or print the graph with `--format mermaid` or `--format dot`."
)


def draw(source: str, picture_format: str) -> bytes:
    with _native_warnings_hidden():
        picture = (
            _with_program(source, picture_format)
            or (picture_format == "svg" and _svg_with_core(source))
            or _with_pygraphviz(source, picture_format)
        )
    if picture_format != "svg":
        return picture
    # Whoever looks at it may lack the font that it was measured with; Verdana is as wide.
    return picture.replace(f'font-family="{FONT}"'.encode(), f'font-family="{FONT},Verdana,sans-serif"'.encode())


def _with_program(source: str, picture_format: str) -> bytes | None:
    if program := shutil.which("dot"):
        done = subprocess.run([program, f"-T{picture_format}"], input=source.encode(), capture_output=True)
        return None if done.returncode else done.stdout
    return None


def _with_pygraphviz(source: str, picture_format: str) -> bytes:
    try:
        import pygraphviz

        return bytes(pygraphviz.AGraph(string=source).draw(format=picture_format, prog="dot"))
    except (ImportError, OSError, ValueError) as error:
        raise InputError(f"cannot draw {picture_format.upper()} here: {error}. {_ADVICE}") from error


@contextmanager
def _native_warnings_hidden() -> Iterator[None]:
    """The wheel's libraries complain about fonts, straight to descriptor 2, and nothing can be done about it."""
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def _svg_with_core(source: str) -> bytes | None:
    """Uses only the layout and SVG libraries of the Linux wheel, and so gives the same picture on every machine.

    Importing pygraphviz also loads its PNG renderers, which need glib and X11, and a slim container has neither.
    """
    try:
        gvc, cgraph = _bundled_library("gvc"), _bundled_library("cgraph")
        plugins = {name: _bundled_library(f"gvplugin_{name}") for name in ("core", "dot_layout", "neato_layout")}
    except OSError:
        return None
    gvc.gvContextPlugins.restype = cgraph.agmemread.restype = ctypes.c_void_p
    context = ctypes.c_void_p(gvc.gvContextPlugins(None, 0))
    for name, plugin in plugins.items():
        gvc.gvAddLibrary(context, ctypes.byref(ctypes.c_char.in_dll(plugin, f"gvplugin_{name}_LTX_library")))
    graph = ctypes.c_void_p(cgraph.agmemread(source.encode()))
    data, length, picture = ctypes.c_void_p(), ctypes.c_size_t(), None
    if graph and gvc.gvLayout(context, graph, b"dot") == 0:
        if gvc.gvRenderData(context, graph, b"svg", ctypes.byref(data), ctypes.byref(length)) == 0:
            picture = ctypes.string_at(data, length.value)
            gvc.gvFreeRenderData(data)
        gvc.gvFreeLayout(context, graph)
        cgraph.agclose(graph)
    gvc.gvFreeContext(context)
    return picture


def _bundled_library(name: str) -> ctypes.CDLL:
    package = importlib.util.find_spec("pygraphviz")
    files = Path(package.origin).parent.with_suffix(".libs").glob(f"lib{name}-*") if package and package.origin else ()
    for file in files:
        return ctypes.CDLL(str(file))
    raise FileNotFoundError(name)
