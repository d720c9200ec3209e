"""The call of a helper, read as a chain of one link so that it can be cut and copied as a pass's call is.

addCleanupPatterns(pm.nest<func::FuncOp>(), options);
                   the receiver             the link's argument
"""

from tree_sitter import Node

from pipeline_planner._syntax.cpp.parsed import parts
from pipeline_planner._syntax.cpp.pass_calls.chains import (
    CallChain,
    CallFile,
    ChainedCall,
    Link,
    read_chain,
    span_of,
    statement_at,
    unchain,
    variable_of,
)
from pipeline_planner._syntax.cpp.pass_calls.variables import type_of, use_of


def helper_call_at(file: CallFile, offset: int) -> ChainedCall | None:
    """The call around `offset`, if it is a statement of its own and is handed one pass manager."""
    statement = statement_at(file, offset)
    if statement is None or statement.has_error or read_chain(statement):
        return None
    call = parts(statement)[0]
    arguments = parts(call.child_by_field_name("arguments")) if call.type == "call_expression" else []
    managers = [(argument, variable) for argument in arguments if (variable := _manager_in(argument))]
    if len(managers) != 1:
        return None
    [(receiver, variable)] = managers
    declaration = use_of(variable).declaration
    is_nest = receiver == variable and declaration is not None and type_of(declaration).endswith("Nest")
    others = tuple(argument for argument in arguments if argument != receiver)
    # A hook such as `options.extend(pm)` reads its callee too.
    link = Link("", span_of(call), (parts(call)[0], *others), None, "nest" if is_nest else "manager")
    return ChainedCall(CallChain(statement, span_of(receiver), variable, (link,)), link)


def _manager_in(expression: Node) -> Node | None:
    """The pass manager's variable, in `pm` and in `pm.nest<Op>()`."""
    links, core = unchain(expression)
    variable = variable_of(core) if all(link.method.startswith("nest") for link in links) else None
    declaration = use_of(variable).declaration if variable == core and variable else None
    if declaration is None:
        return None
    declarator = declaration.child_by_field_name("declarator")
    value = declarator.child_by_field_name("value") if declarator else None
    is_derived = type_of(declaration) == "auto" and value and value.end_byte <= core.start_byte and _manager_in(value)
    return variable if is_derived or type_of(declaration).endswith(("PassManager", "Nest")) else None
