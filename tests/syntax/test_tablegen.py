import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_planner._model.tablegen.backends import declared_by_backend
from pipeline_planner._model.tablegen.records import Records
from pipeline_planner._syntax.tablegen.lexer import tokenize
from pipeline_planner._syntax.tablegen.reader import read_tablegen

FOLD = b"""include "mlir/Pass/PassBase.td"
// caf\xe9 def NotARecord;
/* outer /* inner */ def NorThis; */
def Fold : Pass<"my-fold", "ModuleOp"> {
  let summary = "Folds " "things";
  let description = [{ a } b }];
}
"""
FRAGMENTS = [
    *re.findall(r"\S+", "def class defm multiclass let in foreach if then else defvar defset include A B NAME x int"),
    *re.findall(r"\S+", '[{ }] "s" 0 3 ... -1 $a !if !foreach !cond !cast<A> !add !range !subst /* */ // Op Pass'),
    *':;,=#.<>{}()[]"?\n\xff',
    *("\n#ifdef X\n", "\n#else\n", "\n#endif\n", "\n#define X\n", "def A : B<", "class B<int x> : A {", "let x = "),
]


def strings(record):
    values = (*record.bases, *(field.value for field in record.fields))
    return [inner for value in values for inner in value.walk() if inner.kind == "string"]


def names(text):
    return [record.name for record in read_tablegen(text.encode()).records]


@pytest.mark.parametrize("data", [FOLD, b"\xef\xbb\xbf" + FOLD, FOLD.replace(b"\n", b"\r\n"), FOLD.rstrip()])
def test_spans_are_exact_however_the_file_was_saved(data):
    file = read_tablegen(data)
    (record,) = file.records
    assert (file.problems, file.includes[0].spelled, record.line) == ((), "mlir/Pass/PassBase.td", 4)
    assert record.span.of(data) == data[data.index(b"def Fold") :].rstrip()
    assert record.field("summary").span.of(data) == b'let summary = "Folds " "things";'
    assert [(value.text, value.span.of(data)) for value in strings(record)] == [
        ("my-fold", b'"my-fold"'),
        ("ModuleOp", b'"ModuleOp"'),
        ("Folds things", b'"Folds " "things"'),
        (" a } b ", b"[{ a } b }]"),
    ]


def test_records_under_an_undecided_ifdef_keep_their_condition():
    text = "#ifndef G\n#define G\ndef A;\n#ifdef X\ndef B;\n#else\ndef C;\n#endif\n#ifndef G\ndef D;\n#endif\n#endif\n"
    records = read_tablegen(text.encode()).records
    assert [(record.name, record.conditions) for record in records] == [("A", ()), ("B", ("X",)), ("C", ("!X",))]


def test_inside_a_record_the_first_branch_is_taken():
    (record,) = read_tablegen(b'def A : B<\n#ifdef X\n"x"\n#else\n"y"\n#endif\n>;').records
    assert [value.text for value in strings(record)] == ["x"]


@pytest.mark.parametrize("damage", ["def Half : Pass<", "<<<<<<< HEAD", 'def Half { let a = "open', "}", "def Half {"])
def test_damage_is_located_and_the_rest_is_read(damage):
    text = f"def A;\n{damage}\ndef B : C;\ndef D;\n"
    assert names(text) == ["A", "B", "D"]
    assert read_tablegen(text.encode()).problems[0].line in (2, 3)


@pytest.mark.parametrize("opener", ["[", "(a ", "A<", "!if(", "a.", "a["])
def test_deep_nesting_is_a_problem_not_a_crash(opener):
    assert read_tablegen(f"def A {{ let x = {opener * 5000}".encode()).problems


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=60))
def test_any_text_is_read_and_evaluated_without_a_crash(fragments):
    data = " ".join(fragments).encode("latin-1")
    tokens, starts = tokenize(data)
    assert all(data[start:].startswith(token.encode("latin-1")) for token, start in zip(tokens, starts, strict=True))
    records = Records([("a.td", read_tablegen(data))])
    declared_by_backend(records, "a.td")
    for definition in records.definitions:
        for name in definition.fields:
            definition.get(name)
