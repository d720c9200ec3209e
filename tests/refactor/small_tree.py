"""Small C++ trees for tests of the repair and the gate. Guards, namespaces and build files are filled in.

A file is given as `old_h="..."` for Old/Old.h, or `old_Extra_h="..."` for Old/Extra.h. Its `#include` lines, and what
stands above a line `//^`, come before its namespace; what stands below a line `//$` comes after it.
"""

import re
from textwrap import dedent

from tests.trees import ROOT, project

CPP = r"\.(h|cpp|def)$"


def small_tree(extra=None, **code):
    code = {"old_h": "int stay();", "new_h": "int there();", **code}
    files = {}
    for key, text in code.items():
        directory, *stem, suffix = key.split("_")
        directory = directory.capitalize()
        name = f"{directory}/{(stem or [directory])[0]}.{suffix}"
        files[name] = _framed(name, dedent(text).strip("\n"))
    for directory in {name.partition("/")[0] for name in files}:
        files[f"{directory}/BUILD.bazel"] = _build_file(directory, files)
    return project(
        {f"~/{name}": text for name, text in files.items()}, {".clang-format": "BasedOnStyle: LLVM\n"}, extra or {}
    )


def _framed(name, text):
    directory, namespace = name.partition("/")[0], f"mlir::iree_compiler::{name.partition('/')[0]}"
    if name.endswith(".cpp") and directory in ("Old", "New"):
        text = f'#include "{name.removesuffix(".cpp")}.h"\n{text}'
    text = re.sub(r'#include "(?=[A-Z]\w+/)', '#include "iree/compiler/', text)
    above, body = (
        text.split("//^\n") if "//^" in text else re.fullmatch(r"(?s)((?:#include[^\n]*\n)*)(.*)", text).groups()
    )
    body, _, below = body.partition("\n//$\n")
    parts = [above.strip(), f"namespace {namespace} {{", body.strip(), f"}} // namespace {namespace}", below.strip()]
    if name.endswith(".h"):
        guard = re.sub(r"\W", "_", f"IREE_COMPILER_{name}_").upper()
        parts = [f"#ifndef {guard}\n#define {guard}", *parts, f"#endif // {guard}"]
    return "\n\n".join(filter(None, parts)) + "\n"


def _build_file(directory, files):
    own = {name.partition("/")[2]: text for name, text in files.items() if name.startswith(f"{directory}/")}
    used = {found for text in own.values() for found in re.findall(r'"iree/compiler/(\w+)/', text)} - {directory}
    lists = {
        "srcs": [name for name in own if name.endswith(".cpp")],
        "hdrs": [name for name in own if name.endswith(".h")],
        "deps": [f"//{ROOT}/{other}" for other in used],
    }
    lines = "".join(f"    {key} = {sorted(values)!r},\n".replace("'", '"') for key, values in lists.items())
    return f'iree_compiler_cc_library(\n    name = "{directory}",\n{lines})\n'
