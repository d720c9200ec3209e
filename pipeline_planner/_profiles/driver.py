"""The `[driver]` table: how the compiler's command line becomes a pipeline."""

from dataclasses import dataclass, field
from typing import ClassVar


@dataclass(frozen=True)
class Driver:
    TABLE: ClassVar[str] = "driver"

    programs: tuple[str, ...] = ()
    """What the compiler's binary is called."""
    builders: tuple[str, ...] = ()
    """The pipeline that it runs: the first of these that the tree has."""
    mode_flag: str = ""
    modes: dict[str, str] = field(default_factory=dict)
    """The values of `mode_flag` that make it run another builder."""
    output_flag: str = ""
    outputs: dict[str, str] = field(default_factory=dict)
    """The values of `output_flag`, the default first, each with the directory of the code that writes it."""
    modes_without_output: tuple[str, ...] = ()
    upstream_flags: tuple[str, ...] = ("mlir-*", "debug", "debug-only", "dump-pass-pipeline")
    """Patterns of the flags that LLVM defines, and that change no pipeline."""
    notes: dict[str, str] = field(default_factory=dict)
    """Passes that run more than is listed, each with the rest of a sentence that says what."""

    phase_names: str = ""
    """The function that calls its argument with each phase and that phase's name."""
    from_flag: str = ""
    to_flag: str = ""
    phase_parameters: dict[str, str] = field(default_factory=dict)
    """The builder's parameters that get those two flags."""

    hooks_parameter: str = ""
    hooks_field: str = ""
    """`Class::field`: what is passed as `hooks_parameter`, as the class's constructor leaves it."""
    flag_fields: dict[str, str] = field(default_factory=dict)
    """The fields of that class that are set from flags."""
    set_fields: tuple[str, ...] = ()
    """The pointers in that class that are no longer null when the pipeline is built."""

    plugin_methods: tuple[str, ...] = ()
    """The methods by which each active plugin adds passes."""
    plugin_registration: str = ""
    """The method that takes a plugin's class as its template argument, and its id."""
    default_activation: str = ""
    """The argument of a plugin's base class that makes it active unless it is turned off."""
    plugin_flag: str = ""
    """The flag that lists plugins to turn on, and with a leading `-`, off."""

    backend_methods: tuple[str, ...] = ()
    """The methods by which a back end adds passes."""
    backend_registry: str = ""
    device_registry: str = ""
    """The functions that pair names with the classes of back ends, and of devices."""
    backend_getter: str = ""
    """The method by which a device's class names its back ends."""
    backend_flag: str = ""
    device_flag: str = ""
    device_backend_flags: dict[str, str] = field(default_factory=dict)
    """Devices whose back ends a flag lists."""
