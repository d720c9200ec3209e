"""Stand-ins for upstream's headers and for TableGen, small enough to compile in an instant."""

import re

from tests.trees import files

UPSTREAM_NAMES = {
    "llvm/ADT/DenseMapInfo.h": "DenseMapInfo",
    "llvm/Support/CommandLine.h": "cl::opt",
    "llvm/Support/Compiler.h": "LLVM_LIBRARY_VISIBILITY",
    "llvm/Support/MathExtras.h": "Log2_32",
    "llvm/Support/raw_ostream.h": "outs|raw_ostream",
    "mlir/IR/Operation.h": "Operation",
    "mlir/Pass/Pass.h": "Pass|registerPass",
    "mlir/Pass/PassManager.h": "OpPassManager",
    "mlir/Support/MathExtras.h": "ceilDiv|floorDiv",
    "mlir/Support/TypeID.h": r"TypeID|MLIR_\w+_TYPE_ID",
    "mlir/Transforms/Passes.h": "createCSEPass",
}

_HEADERS = files(r"""
    //- memory
    namespace std {
    template <typename T> struct unique_ptr {
      unique_ptr(T *pointer) : pointer(pointer) {}
      template <typename U> unique_ptr(unique_ptr<U> other) : pointer(other.pointer) {}
      T *pointer;
    };
    template <typename T, typename... Args> unique_ptr<T> make_unique(Args... args) { return new T(args...); }
    }
    //- llvm/ADT/DenseMapInfo.h
    namespace llvm {
    template <typename T> struct DenseMapInfo {
      static unsigned getHashValue(T) { return 0; }
    };
    }
    //- llvm/Support/Compiler.h
    #define LLVM_LIBRARY_VISIBILITY __attribute__((visibility("hidden")))
    //- llvm/Support/MathExtras.h
    namespace llvm {
    inline unsigned Log2_32(unsigned value) { return 31 - __builtin_clz(value); }
    }
    //- llvm/Support/raw_ostream.h
    extern "C" int printf(const char *, ...);
    namespace llvm {
    class raw_ostream {
    public:
      raw_ostream &operator<<(const char *text) { return printf("%s", text), *this; }
      raw_ostream &operator<<(long number) { return printf("%ld", number), *this; }
    };
    inline raw_ostream &outs() {
      static raw_ostream stream;
      return stream;
    }
    }
    //- llvm/Support/CommandLine.h
    #include "llvm/Support/raw_ostream.h"
    namespace llvm::cl {
    template <typename T> T init(T value) { return value; }
    template <typename T> class opt {
      T value;
    public:
      opt(const char *flag, T value) : value(value) { outs() << "registered option " << flag << "\n"; }
      opt(const opt &) = delete;
      operator T() const { return value; }
    };
    }
    //- mlir/IR/Operation.h
    namespace mlir {
    class Operation {};
    }
    //- mlir/Support/MathExtras.h
    namespace mlir {
    inline int ceilDiv(int a, int b) { return (a + b - 1) / b; }
    inline int floorDiv(int a, int b) { return a / b; }
    }
    //- mlir/Support/TypeID.h
    namespace mlir {
    namespace detail {
    template <typename T> struct TypeIDResolver { static inline char id = 0; };
    }
    class TypeID {
    public:
      template <typename T> static TypeID get() { return {&detail::TypeIDResolver<T>::id}; }
      bool operator==(TypeID other) const { return id == other.id; }
      bool isExplicit() const { return *id; }
      char *id;
    };
    }
    #define MLIR_DECLARE_EXPLICIT_TYPE_ID(CLASS) \
      namespace mlir::detail { template <> struct TypeIDResolver<CLASS> { static char id; }; }
    #define MLIR_DEFINE_EXPLICIT_TYPE_ID(CLASS) char mlir::detail::TypeIDResolver<CLASS>::id = 1;
    //- mlir/Pass/Pass.h
    #include "llvm/Support/CommandLine.h"
    #include <memory>
    #include "llvm/Support/raw_ostream.h"
    #include "mlir/IR/Operation.h"
    #include "mlir/Support/TypeID.h"
    namespace mlir {
    class Pass {
    public:
      virtual const char *getArgument() const = 0;
      virtual void runOnOperation() = 0;
    };
    inline void registerPass(std::unique_ptr<Pass> pass) {
      llvm::outs() << "registered pass " << pass.pointer->getArgument() << "\n";
    }
    }
    //- mlir/Pass/PassManager.h
    #include "mlir/Pass/Pass.h"
    namespace mlir {
    class OpPassManager {
      Pass *passes[64];
      int count = 0;
    public:
      void addPass(std::unique_ptr<Pass> pass) { passes[count++] = pass.pointer; }
      void runAllBut(const char *skipped) {
        for (int i = 0; i < count; ++i) {
          if (__builtin_strcmp(passes[i]->getArgument(), skipped) != 0) {
            llvm::outs() << "running " << passes[i]->getArgument() << "\n";
            passes[i]->runOnOperation();
          }
        }
      }
    };
    }
    //- mlir/Transforms/Passes.h
    #include "mlir/Pass/Pass.h"
    namespace mlir {
    inline std::unique_ptr<Pass> createCSEPass() {
      struct CSE : Pass {
        const char *getArgument() const override { return "cse"; }
        void runOnOperation() override {}
      };
      return new CSE;
    }
    }
    """)

STANDARD_DIRECTORY = "third_party/standard"
UPSTREAM_DIRECTORIES = [f"third_party/llvm-project/{project}/include" for project in ("llvm", "mlir")]


def upstream_files():
    """The headers, by the paths that they have where upstream is a submodule."""

    def place(name):
        project, _, rest = name.partition("/")
        return f"third_party/llvm-project/{project}/include/{name}" if rest else f"{STANDARD_DIRECTORY}/{name}"

    return {place(name): b"#pragma once\n" + text for name, text in _HEADERS.items()}


def upstream_closure(headers):
    included = [name for header in headers for name in re.findall(r'#include "(.*)"', _HEADERS[header].decode())]
    return {*headers, *(upstream_closure(included) if included else ())}


def upstream_target(header):
    """The Bazel label and the CMake name of the library that has an upstream header."""
    project, directory, _ = header.split("/", 2)
    name = "Support" if project == "llvm" else directory
    return f"@llvm-project//{project}:{name}", project.upper() + name


def generated_passes(records):
    """What `--gen-pass-decls` makes of a .td file, in outline."""
    sections, registrations = [], ""
    for name, flag, body in re.findall(r'(?ms)^def (\w+)\s*:\s*Pass<\s*"([^"]*)"(.*?)^}', records):
        options = re.findall(r'Option<\s*"(\w+)",\s*"[^"]*",\s*"([^"]*)",\s*(?:/\*.*?\*/)?"([^"]*)"', body)
        fields = "".join(f"{kind} {field} = {default};" for field, kind, default in options)
        copies = "".join(f"{field} = options.{field};" for field, _, _ in options)
        factories = [("", ""), *([(f"{name}Options options", "options")] if options else [])]
        heads = [(f"std::unique_ptr<::mlir::Pass> create{name}({taken})", given) for taken, given in factories]
        declarations = "".join(f"{head};" for head, _ in heads)
        sections.append(f"""
            #if defined(GEN_PASS_DECL) || defined(GEN_PASS_DECL_{name.upper()})
            {f"struct {name}Options {{ {fields} }};" if options else ""}
            {declarations}
            #undef GEN_PASS_DECL_{name.upper()}
            #endif
            #ifdef GEN_PASS_DEF_{name.upper()}
            namespace impl {{
            {declarations}
            template <typename Derived> struct {name}Base : ::mlir::Pass {{
              using Base = {name}Base;
              {name}Base() {{}}
              {f"{name}Base({name}Options options) {{ {copies} }}" if options else ""}
              const char *getArgument() const override {{ return "{flag}"; }}
              {fields}
              {"".join(f"friend {head} {{ return new Derived({given}); }}" for head, given in heads)}
            }};
            }}
            {"".join(f"{head} {{ return impl::create{name}({given}); }}" for head, given in heads)}
            #undef GEN_PASS_DEF_{name.upper()}
            #endif""")
        registrations += f"::mlir::registerPass(create{name}());"
    return f"""{"".join(sections)}
        #undef GEN_PASS_DECL
        #ifdef GEN_PASS_REGISTRATION
        inline void registerPasses() {{ {registrations} }}
        #undef GEN_PASS_REGISTRATION
        #endif
        """
