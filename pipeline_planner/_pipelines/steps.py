"""What evaluating a pipeline gives: ordered, nested, guarded steps, and the settings that decide them."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from pipeline_planner._base.locations import Location, Span
from pipeline_planner._pipelines.terms import Ref, Term, truth

StepKind = Literal["pass", "nest", "slot", "unknown"]


class Pipeline(NamedTuple):
    """A function or registration that can be evaluated into steps.

    `registered`: it has a name in the compiler's `opt` tool. `builder`: a function that is handed a pass manager.
    `runtime`: a function that makes its own pass manager and runs it, as a pass does from inside itself.
    """

    name: str  # unique in the tree: the registered name, or the shortest name that tells the function apart
    kind: Literal["registered", "builder", "runtime"]
    builder: str  # the qualified function; for a registered pipeline, the one that it hands its pass manager to
    location: Location  # of the registration, or of the function
    offset: int  # of the same, in bytes
    description: str = ""
    is_callback: bool = False  # a builder that its file hands to other code
    is_driven: bool = False  # it gets the arguments that the compiler's driver gives it


class Setting(NamedTuple):
    """A flag, option or parameter that a pipeline reads."""

    ref: Ref
    default: Term  # Unknown when there is none
    type: str  # bool, int, float, string, enum or list
    location: Location
    variable: str  # as C++ names it: `clEnableFoo`, `TransformOptions::dataTiling`
    description: str = ""
    choices: tuple[tuple[str, Term], ...] = ()  # (as typed on the command line, value)
    aliases: tuple[str, ...] = ()  # the other flags that are stored in the same field
    deprecation: str | None = None  # what the compiler advises when this flag is used
    levels: tuple[tuple[str, Term], ...] = ()  # the default from each optimisation level on: ("O2", True)
    level_flags: tuple[str, ...] = ()  # the flags that choose that level; the first one that is given counts


class OptionSetting(NamedTuple):
    """An option that the call sets. Those that it leaves alone keep their defaults and are not listed."""

    name: str  # as the textual syntax spells it; empty when that is not known, or the field has no textual form
    field: str  # the C++ field, or the argument's position when not even that is known
    value: Term
    default: Term
    choices: tuple[tuple[str, Term], ...] = ()

    @property
    def is_changed(self) -> bool:
        return self.value != self.default


class HelperCall(NamedTuple):
    """One link of the chain of helpers that leads to a step."""

    function: str  # qualified
    location: Location  # where it is called
    offset: int = 0  # of the same, in bytes


class PipelineStep(NamedTuple):
    """One entry of a pass manager.

    `pass`: `name` is its flag; `children` is the pipeline that it was given, as a fixed point's body.
    `nest`: `children` run on each op in `ops`.
    `slot`: a hook, a plugin or a function outside the tree may add passes here; `name` says which.
    `unknown`: a pass is added here and was not understood; `name` is the C++ text.
    """

    kind: StepKind
    name: str
    location: Location
    guard: Term = True  # the whole condition, which includes that of the steps around it
    children: "tuple[PipelineStep, ...]" = ()
    ops: tuple[str, ...] = ()  # of a nest; for a pass with a body, the op that the body is anchored on
    options: tuple[OptionSetting, ...] = ()
    factory: str = ""  # qualified when it is in the tree, else as written; for a slot, the method that is called
    origin: Literal["tree", "upstream", "guessed", ""] = ""  # where a pass's flag comes from
    chain: tuple[HelperCall, ...] = ()  # outermost first; empty when the evaluated function adds the step itself
    repeats: str = ""  # the header of a loop of unknown length around the step
    offset: int = 0  # in bytes, of the dot of `.addPass(...)`
    condition: Term = True  # once settings are filled in: what `guard` was before
    arguments: tuple[Term, ...] = ()  # of a slot: those of the call, in order
    inner: "tuple[InnerPipeline, ...]" = ()  # in what a command runs: the pipelines that are built here at run time

    @property
    def runs(self) -> bool | None:
        """Whether the step runs; None while the guard is undecided."""
        return truth(self.guard)


class InnerPipeline(NamedTuple):
    """A pipeline that a pass or a slot runs under one command."""

    name: str  # of the pipeline, or of the back end
    steps: tuple[PipelineStep, ...]
    is_certain: bool  # it runs whenever its step does
    is_backend: bool = False


class PlacedStep(NamedTuple):
    """A step with what surrounds it."""

    step: PipelineStep
    nests: tuple[tuple[str, ...], ...]  # the ops of each nest around it, outermost first
    inside: tuple[str, ...]  # the flags of the passes whose body holds it


class Gap(NamedTuple):
    """A place that the evaluator did not understand."""

    location: Location
    message: str


class LostPasses(NamedTuple):
    """Passes that were added to a copy of a pass manager, which nothing runs."""

    variable: str
    location: Location  # of the copy
    steps: tuple[PipelineStep, ...]


class CallSite(NamedTuple):
    """A place in the source that adds a pass."""

    flag: str
    location: Location
    function: str  # the qualified function around it
    span: Span  # `.addPass(...)`, from the dot to the closing bracket
    guard: Term  # within that function
    nests: tuple[tuple[str, ...], ...]  # within that function
    reads: tuple[Setting, ...]  # the settings that the guard and the pass's options depend on


class Assignment(NamedTuple):
    """A place where a setting flows into a field of an options struct."""

    variable: str  # the field, as `Setting.variable` names it
    location: Location
    reads: tuple[Setting, ...]


class Evaluation(NamedTuple):
    pipeline: Pipeline
    anchor: str  # the op that the outermost pass manager runs on
    steps: tuple[PipelineStep, ...]
    settings: tuple[Setting, ...] = ()  # those that a guard or a pass option depends on
    gaps: tuple[Gap, ...] = ()
    lost: tuple[LostPasses, ...] = ()
    hands_on_a_copy: bool = False  # to code that was not seen, which may fill it
    files: frozenset[str] = frozenset()  # every file that was read
    sites: tuple[CallSite, ...] = ()  # in the function itself, not in its helpers
    assignments: tuple[Assignment, ...] = ()
    options: tuple[str, ...] = ()  # the names of all the options of a registered pipeline
    places: tuple[tuple[str, int, bool], ...] = ()  # each add that ran: path, offset, and whether it is LLVM's own
    values: tuple[tuple[Ref, Term], ...] = ()  # of the settings, once they are filled in
    exceeded: Gap | None = None  # the limit at which evaluation stopped

    @property
    def warnings(self) -> list[Gap]:
        lost = (
            Gap(each.location, f"`{each.variable}` is a copy, so the passes added to it never run")
            for each in self.lost
        )
        return [*self.gaps, *lost]


def flatten(
    steps: Iterable[PipelineStep], nests: tuple[tuple[str, ...], ...] = (), inside: tuple[str, ...] = ()
) -> Iterator[PlacedStep]:
    """Every step but the nests, in order; a pass comes before its body. Steps that are off are included."""
    for step in steps:
        if step.kind == "nest":
            yield from flatten(step.children, (*nests, step.ops), inside)
        else:
            yield PlacedStep(step, nests, inside)
            yield from flatten(step.children, nests, (*inside, step.name))
