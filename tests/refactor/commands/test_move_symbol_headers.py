"""What a declaration needs of the header that it arrives in."""

from inline_snapshot import snapshot

from pipeline_planner._refactor.engine import finish
from pipeline_planner._refactor.steps.cpp.declaration_moves import DeclarationMover
from tests.build_files import build, rule
from tests.refactor.patches import check_patch, check_refusal, plan_of
from tests.trees import path, project


def tree(header, source="", **others):
    files = {"A.h": header, "A.cpp": f'#include "iree/compiler/A/A.h"\n{source}'} | others
    headers = " ".join(name for name in files if name.endswith(".h"))
    made = 'gentbl_cc_library(name = "Gen", td_file = "Ops.td", tbl_outs = [(["--gen-op-decls"], "Ops.h.inc")])'
    rules = build(rule("A", srcs="A.cpp", hdrs=headers), *[made] * ("Ops.td" in files))
    return project({f"~/A/{name}": text for name, text in files.items()}, {"~/A/BUILD": rules})


def inside(code):
    return f"namespace mlir::iree_compiler {{\n{code}\n}}\n"


MOVE = "move-symbol go --to A/New.h --create"
ANNOUNCED = tree(
    "#pragma once\nnamespace mlir {\nclass Registry;\n}\n" + inside("void go(Registry &all);\nvoid stay();"),
    inside("void go(Registry &all) {}\nvoid stay() {}"),
)
UNGUARDED = tree(
    "// About.\n\n" + inside("constexpr int kMost = 16;\nint go(int most = kMost);"),
    inside("int go(int most) { return most; }\nint use() { return go() + kMost; }"),
)


def test_a_forward_declaration_of_upstream_s_class_comes_along(monkeypatch):
    check_patch(
        ANNOUNCED,
        MOVE,
        snapshot("""\
=== A/New.h (new)
+#ifndef IREE_COMPILER_A_NEW_H_
+#define IREE_COMPILER_A_NEW_H_
+
+namespace mlir {
+class Registry;
+} // namespace mlir
+
+
+namespace mlir::iree_compiler {
+
+void go(Registry &all);
+
+} // namespace mlir::iree_compiler
+
+#endif // IREE_COMPILER_A_NEW_H_
"""),
        only="New.h",
    )
    monkeypatch.setattr(DeclarationMover, "_forward_declarations", lambda *_: [])
    check_refusal(
        ANNOUNCED,
        MOVE,
        snapshot("""\
binding: A/New.h could no longer see the declaration of Registry
A/A.h:6: A/A.h:3 announces Registry, and A/New.h would not see that
"""),
    )


def test_a_header_that_comes_to_be_included_twice_gets_a_guard(monkeypatch):
    check_patch(
        UNGUARDED,
        MOVE,
        snapshot("""\
=== A/A.h
 // About.
+
+#ifndef IREE_COMPILER_A_A_H_
+#define IREE_COMPILER_A_A_H_

 namespace mlir::iree_compiler {
 constexpr int kMost = 16;
-int go(int most = kMost);
 }
+
+#endif // IREE_COMPILER_A_A_H_
"""),
        only="A.h",
    )
    monkeypatch.setattr(finish, "guard_repeated_headers", lambda _: None)
    check_refusal(UNGUARDED, MOVE, snapshot("conflict: A/A.h has no guard, and would be included twice\n"))


OPS = 'def A_Dialect : Dialect { let name = "a"; let cppNamespace = "::mlir::iree_compiler"; }\n'
GENERATED = '#include "iree/compiler/A/Ops.h.inc"\n'


def test_an_op_is_taken_from_the_header_that_defines_it_and_not_one_that_announces_it():
    others = {
        "Ops.td": OPS + 'def A_AddOp : Op<A_Dialect, "add">;\n',
        "Interfaces.h": f"#pragma once\n{GENERATED}",
        "Ops.h": f'#pragma once\n#include "iree/compiler/A/Interfaces.h"\n#define GET_OP_CLASSES\n{GENERATED}',
    }
    source = '#include "iree/compiler/A/Ops.h"\n' + inside("int go() { return sizeof(AddOp); }\nvoid stay() {}")
    check_patch(
        tree("#pragma once\n" + inside("int go();\nvoid stay();"), source, **others),
        MOVE,
        snapshot("""\
=== A/New.cpp (new)
+#include "iree/compiler/A/New.h"
+
+#include "iree/compiler/A/Ops.h"
+
+namespace mlir::iree_compiler {
+
+int go() { return sizeof(AddOp); }
+
+} // namespace mlir::iree_compiler
"""),
        "New.cpp",
    )


def test_an_op_s_trait_keeps_the_namespace_that_tablegen_gives_it():
    header = f"#pragma once\nnamespace mlir::OpTrait::A {{\nclass go {{}};\nclass stay {{}};\n}}\n{GENERATED}"
    traits = tree(header, **{"Ops.td": OPS + 'def Go : NativeOpTrait<"A::go">;\n'})
    check_patch(
        traits,
        MOVE,
        snapshot("""\
=== A/New.h (new)
+#ifndef IREE_COMPILER_A_NEW_H_
+#define IREE_COMPILER_A_NEW_H_
+
+namespace mlir::OpTrait::A {
+
+class go {};
+
+} // namespace mlir::OpTrait::A
+
+#endif // IREE_COMPILER_A_NEW_H_
"""),
        only="New.h|td",
    )
    check_refusal(
        traits,
        f"{MOVE} --namespace Traits",
        snapshot("""\
binding: TableGen takes the trait go from its namespace, so that and its name must stay
A/Ops.td:2
"""),
    )


def test_the_parser_of_a_custom_directive_stays_in_sight_of_the_generated_code():
    record = 'def A_AddOp : Op<A_Dialect, "add"> { let assemblyFormat = "custom<Name>($name)"; }\n'
    ops = tree("#pragma once\n" + inside("int parseName();\nint printName();"), GENERATED, **{"Ops.td": OPS + record})
    check_patch(
        ops,
        "move-symbol parseName --to A/New.h --create",
        snapshot("""\
=== A/A.cpp
 #include "iree/compiler/A/A.h"
+#include "iree/compiler/A/New.h"
 #include "iree/compiler/A/Ops.h.inc"
"""),
        only="A.cpp",
    )
    check_refusal(
        ops,
        "move-symbol parseName --to A/New.h --create --namespace Deeper",
        snapshot("""\
binding: an assembly format calls parseName, and would not find mlir::iree_compiler::Deeper::parseName
A/Ops.td:2
"""),
    )


def test_ops_in_a_file_that_is_included_below_their_class_are_known():
    others = {
        "Ops.td": OPS + 'class A_Op<string name> : Op<A_Dialect, name>;\ninclude "More.td"\n',
        "More.td": 'def AddOp : A_Op<"add">;\n',
        "Ops.h": f"#pragma once\n#define GET_OP_CLASSES\n{GENERATED}",
    }
    source = '#include "iree/compiler/A/Ops.h"\n' + inside("int go() { return sizeof(AddOp); }\nvoid stay() {}")
    plan = plan_of(tree("#pragma once\n" + inside("int go();\nvoid stay();"), source, **others), MOVE)
    assert b'#include "iree/compiler/A/Ops.h"' in plan.changes.written[path("~/A/New.cpp")].after


def test_a_body_that_includes_generated_code_gets_the_header_of_the_same_records():
    others = {"Ops.td": OPS + 'def A_AddOp : Op<A_Dialect, "add">;\n', "Ops.h": f"#pragma once\n{GENERATED}"}
    source = '#include "iree/compiler/A/Ops.h"\n' + inside(f"void go() {{\n{GENERATED}}}\nvoid stay() {{}}")
    plan = plan_of(tree("#pragma once\n" + inside("void go();\nvoid stay();"), source, **others), MOVE)
    assert b'#include "iree/compiler/A/Ops.h"' in plan.changes.written[path("~/A/New.cpp")].after
