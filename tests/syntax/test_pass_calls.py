"""Cutting, copying and pasting calls. Each case names the call by a word in it."""

import re
from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_planner._edits.edit import apply_edits
from pipeline_planner._syntax.cpp.parsing import parse_cpp
from pipeline_planner._syntax.cpp.pass_calls.chains import CallFile, call_at, chains_in, function_at
from pipeline_planner._syntax.cpp.pass_calls.copying import CopiedCalls, Spelling, copy
from pipeline_planner._syntax.cpp.pass_calls.cutting import cut
from pipeline_planner._syntax.cpp.pass_calls.pasting import beside, outside_guards, paste
from pipeline_planner._syntax.cpp.pass_calls.selection import select
from pipeline_planner._syntax.cpp.settings import CppSettings

HEAD, TAIL = "void build(OpPassManager &pm) {\n", "}\n"


def builder(body):
    data = (HEAD + dedent(body).lstrip("\n") + TAIL).encode()
    return CallFile("Passes.cpp", data, parse_cpp(data, CppSettings()).root_node, lambda span: span.of(data))


def call(file, word):
    return call_at(file, file.data.index(word.encode()))


def selected(file, *words):
    function = function_at(file, len(HEAD))
    return select(file, function, [call(file, word) for word in words], {"createCSEPass"})


def body_after(file, edits):
    return apply_edits(file.data, edits).decode().removeprefix(HEAD).removesuffix(TAIL)


def tokens(text):
    """Layout is clang-format's business, except that a comment or a directive runs to the end of its line."""
    return re.findall(r"//[^\n]*|#[^\n]*|\w+|\S", text)


MOVES = {
    "a link, with its comments": (
        """
        Nest(pm)
            .addPass(createA)
            // Why X.
            .addPass(createX) // NOTE
            .addPass(createB);
        """,
        "Nest(pm).addPass(createA).addPass(createB);",
        "Nest(m)\n// Why X.\n.addPass(createX); // NOTE",
    ),
    "the last link, after a trailing comment": (
        "Nest(pm)\n  .addPass(createA) // NOTE\n  .addPass(createX);\n",
        "Nest(pm).addPass(createA); // NOTE",
        "Nest(m).addPass(createX);",
    ),
    "a comment that is about the next call stays": (
        "// Outline regions.\npm.addPass(createX());\npm.addPass(createOutlineRegions());\n",
        "// Outline regions.\npm.addPass(createOutlineRegions());",
        "m.addPass(createX());",
    ),
    "a link in an #ifdef": (
        "Nest(pm)\n  .addPass(createA)\n#ifdef ON\n  .addPass(createX)\n#endif\n  .addPass(createB);\n",
        "Nest(pm).addPass(createA).addPass(createB);",
        "#ifdef ON\nNest(m).addPass(createX);\n#endif",
    ),
    "the last link, after an #ifdef": (
        "Nest(pm)\n  .addPass(createA)\n#ifdef ON\n  .addPass(createB)\n#endif\n  .addPass(createX);\n",
        "Nest(pm).addPass(createA)\n#ifdef ON\n.addPass(createB)\n#endif\n;",
        "Nest(m).addPass(createX);",
    ),
    "a predicated lambda": (
        "Nest(pm).addPredicatedPass(on, [&]() {\n  Options o;\n  return createX(o);\n}).addPass(createB);\n",
        "Nest(pm).addPass(createB);",
        "Nest(m).addPredicatedPass(on, [&]() { Options o; return createX(o); });",
    ),
    "a guarded block with only cleanups": (
        """
        // If asked.
        if (on) {
          Options options;
          options.size = clSize;
          pm.addPass(createX(options));
          // Tidy.
          Nest(pm).addPass(mlir::createCSEPass);
        }
        pm.addPass(createB());
        """,
        "pm.addPass(createB());",
        """// If asked.
        if (on) { Options options; options.size = clSize; m.addPass(createX(options));
        // Tidy.
        Nest(m).addPass(mlir::createCSEPass); }""",
    ),
    "a guard that other passes share": (
        "if (on) {\n  pm.addPass(createX());\n  pm.addPass(createB());\n  pm.addPass(createCSEPass());\n}\n",
        "if (on) { pm.addPass(createB()); pm.addPass(createCSEPass()); }",
        "if (on) { m.addPass(createX()); }",
    ),
    "a guard shared with a helper": (
        "if (on) {\n  pm.addPass(createX());\n  addMore(pm);\n  pm.addPass(createCSEPass());\n}\n",
        "if (on) { addMore(pm); pm.addPass(createCSEPass()); }",
        "if (on) { m.addPass(createX()); }",
    ),
    "the first of two branches": (
        "if (a || b) {\n  pm.addPass(createX());\n} else {\n  pm.addPass(createB());\n}\n",
        "if (!(a || b)) { pm.addPass(createB()); }",
        "if (a || b) { m.addPass(createX()); }",
    ),
    "the second of two branches": (
        "if (!on) {\n  pm.addPass(createB());\n} else\n  pm.addPass(createX());\n",
        "if (!on) { pm.addPass(createB()); }",
        "if (on) { m.addPass(createX()); }",
    ),
    "after an early return": (
        "if (off)\n  return;\npm.addPass(createX());\npm.addPass(createB());\n",
        "if (off) return; pm.addPass(createB());",
        "if (!off) { m.addPass(createX()); }",
    ),
    "a local that only the guard reads": (
        "bool on = clA && clB;\npm.addPass(createB());\nif (on)\n  pm.addPass(createX());\n",
        "pm.addPass(createB());",
        "{ bool on = clA && clB; if (on) m.addPass(createX()); }",
    ),
    "a local that another call reads too": (
        "int base = clN;\nint n = base;\npm.addPass(createX(n));\npm.addPass(createB(n));\n",
        "int base = clN; int n = base; pm.addPass(createB(n));",
        "{ int base = clN; int n = base; m.addPass(createX(n)); }",
    ),
}


@pytest.mark.parametrize(("before", "left", "taken"), MOVES.values(), ids=MOVES)
def test_a_call_is_taken_with_what_belongs_to_it(before, left, taken):
    file = builder(before)
    selection = selected(file, "createX")
    copied = copy(file, selection, lambda chain: Spelling(b"Nest(m)" if chain.is_wrapped else b"m"))
    assert tokens(copied.statements.decode()) == tokens(taken)
    assert tokens(body_after(file, cut(file, selection))) == tokens(left)


def test_cutting_leaves_no_doubled_blank_line():
    file = builder("pm.addPass(createA());\n\n// X.\npm.addPass(createX());\n\npm.addPass(createB());\n")
    assert (
        body_after(file, cut(file, selected(file, "createX"))) == "pm.addPass(createA());\n\npm.addPass(createB());\n"
    )


@pytest.mark.parametrize(
    ("before", "takes_constructor", "after"),
    [
        ("Nest(pm).addPass(createX);", False, "m.addPass(createX());"),
        ("Nest(pm).addPredicatedPass(on, [] { return createX(1); });", False, "if (on) { m.addPass(createX(1)); }"),
        ("pm.addNestedPass<Op>(createX());", True, "m.addPass(createX);"),
        ("pm.addPass(createX(1));", True, "m.addPass([&]() { return createX(1); });"),
    ],
)
def test_a_call_is_respelled_for_another_kind_of_manager(before, takes_constructor, after):
    file = builder(before + "\n")
    copied = copy(file, selected(file, "createX"), lambda _: Spelling(b"m", b".addPass", takes_constructor))
    assert tokens(copied.statements.decode()) == tokens(after)


LINK = CopiedCalls(b"Nest(pm).addPass(createX);", b"Nest(pm)", b".addPass(createX)")
STATEMENT = CopiedCalls(b"pm.addPass(createX());")
CHAIN = "Nest(pm)\n  .addPass(createA) // a\n  // b\n  .addPass(createB); // end\n"
IFDEF = "Nest(pm)\n  .addPass(createZ)\n#ifdef ON\n  .addPass(createA)\n#endif\n  .addPass(createB);\n"


@pytest.mark.parametrize(
    ("before", "anchor", "is_after", "calls", "after"),
    [
        (
            CHAIN,
            "createA",
            True,
            LINK,
            "Nest(pm).addPass(createA) // a\n.addPass(createX)// b\n.addPass(createB);// end",
        ),
        (
            CHAIN,
            "createB",
            True,
            LINK,
            "Nest(pm).addPass(createA) // a\n// b\n.addPass(createB)// end\n.addPass(createX);",
        ),
        (
            CHAIN,
            "createB",
            False,
            STATEMENT,
            "Nest(pm).addPass(createA); // a\npm.addPass(createX()); Nest(pm)// b\n.addPass(createB); // end",
        ),
        (CHAIN, "createA", False, STATEMENT, "pm.addPass(createX());" + CHAIN),
        (
            IFDEF,
            "createA",
            True,
            STATEMENT,
            "Nest(pm).addPass(createZ)#ifdef ON\n.addPass(createA)#endif\n;"
            "pm.addPass(createX());Nest(pm).addPass(createB);",
        ),
        (
            "if (on)\n  pm.addPass(createA());\n",
            "createA",
            True,
            STATEMENT,
            "if (on) { pm.addPass(createA()); pm.addPass(createX()); }",
        ),
    ],
)
def test_calls_are_pasted_beside_another(before, anchor, is_after, calls, after):
    file = builder(before)
    assert tokens(body_after(file, paste(file, beside(call(file, anchor), is_after), calls))) == tokens(after)


def test_a_place_can_be_taken_out_of_its_guards():
    file = builder("if (a) {\n  if (b) {\n    pm.addPass(createA());\n  }\n}\n")
    edits = paste(file, outside_guards(beside(call(file, "createA"), after=True)), STATEMENT)
    assert tokens(body_after(file, edits)) == tokens(
        "if (a) { if (b) { pm.addPass(createA()); } } pm.addPass(createX());"
    )


_LINKS = st.sampled_from(
    [".addPass(create@)", "\n// c\n.addPass(create@) // t\n", "\n#if A\n.addPass(create@)\n#endif\n"]
)
_CHAINS = st.lists(_LINKS, min_size=1, max_size=3).map(lambda links: f"Nest(pm){''.join(links)};\n")
_STATEMENTS = st.recursive(
    _CHAINS,
    lambda inner: st.tuples(
        st.sampled_from(["if (a) {\n%s} else {\n%s}\n", "{\n%s\n%s}\n", "if (b)\n%s%s"]), inner, inner
    ).map(lambda parts: parts[0] % parts[1:]),
    max_leaves=4,
)


@given(_STATEMENTS, st.data())
def test_each_call_ends_up_either_left_or_taken(body, data):
    numbers = iter(range(100))
    file = builder(re.sub("@", lambda _: f"P{next(numbers)}_", body))
    names = re.findall(r"createP\d+_", file.data.decode())
    chosen = data.draw(st.sets(st.sampled_from(names), min_size=1))
    selection = selected(file, *sorted(chosen))
    taken = copy(file, selection, lambda _: Spelling(b"Nest(pm)")).statements.decode() + "\n"
    left = body_after(file, cut(file, selection))
    for text, expected in ((taken, chosen), (left, set(names) - chosen)):
        result = builder(text)
        links = [link for chain in chains_in(result.root) for link in chain.links]
        assert not result.root.has_error
        assert [result.text(link.arguments[0]).decode() for link in links] == [n for n in names if n in expected]
