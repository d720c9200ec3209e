"""A small compiler whose passes are structs in a list, under the names that the `migraphx` profile knows."""


def in_namespace(code, inner=""):
    code = f"namespace {inner} {{\n{code}\n}}" if inner else code
    return f"namespace migraphx {{ inline namespace MIGRAPHX_INLINE_NS {{ {code}\n}} }}\n"


def header(struct, name=None, fields="", takes="module", inner=""):
    methods = f'std::string name() const {{ return "{name or struct}"; }}\nvoid apply({takes}& m) const;'
    return in_namespace(f"\nstruct MIGRAPHX_EXPORT {struct}\n{{\n{fields}\n{methods}\n}};", inner)


def target(body, helpers=""):
    signature = "std::vector<pass> target::get_passes(context& ctx, const compile_options& options) const"
    return {"src/targets/gpu/target.cpp": in_namespace(f"\n{helpers}\n{signature}\n{{\n{body}\n}}", "gpu")}


def fuse(body, helpers=""):
    code = f"\n{helpers}\nvoid fuse::apply(module_pass_manager& mpm) const\n{{\n{body}\n}}"
    return {"src/fuse.cpp": in_namespace(code)}


TREE = {
    "src/include/migraphx/tidy.hpp": header("tidy"),
    "src/include/migraphx/fold.hpp": header("fold", fields="int depth = 2;\nbool fast = false;"),
    "src/include/migraphx/fuse.hpp": header("fuse", fields="bool twice = false;", takes="module_pass_manager"),
    "src/include/migraphx/split.hpp": header("split"),
    "src/include/migraphx/options.hpp": in_namespace("\nstruct compile_options\n{\nbool fast_math = true;\n};"),
    "src/targets/gpu/lowering.hpp": header("lowering", "gpu::lowering", inner="gpu"),
    "src/targets/cpu/lowering.hpp": header("lowering", "cpu::lowering", inner="cpu"),
    "src/fold.cpp": in_namespace("\nvoid fold::apply(module& m) const { m.fold(); }"),
    "src/env.cpp": in_namespace(
        "\nMIGRAPHX_DECLARE_ENV_VAR(MIGRAPHX_SPLIT)\nbool disabled(const char* name) { return not enabled(name); }"
    ),
    "src/pass_manager.cpp": in_namespace("\nMIGRAPHX_DECLARE_ENV_VAR(MIGRAPHX_DISABLE_PASSES);"),
    **fuse("mpm.run_pass(fold{});\nif(twice) mpm.run_pass(split{});"),
    **target("return {tidy{}, fuse{true}, enable_pass(enabled(MIGRAPHX_SPLIT{}), split{}), tidy{}, lowering{}};"),
}
