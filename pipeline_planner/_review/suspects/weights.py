"""How likely each kind of change to a pipeline is to alter what the compiler does."""

from pipeline_planner._compare.passes import Redefinition

OTHER_PASSES = 100
OTHER_CONDITIONS = 70
UPSTREAM = 50
OWN_SOURCE = 30
HELPER = 10
OFF_BY_DEFAULT = 5
MOST_FOR_SIZE = 15


def of_redefinition(change: Redefinition) -> int:
    is_new_option = change.before is None or change.after is None
    return OWN_SOURCE if is_new_option else OTHER_CONDITIONS
