"""What a call is taken to do, going by its name, when its definition is out of sight."""

# Of the standard library's and LLVM's containers, strings and optionals.
_READING_METHODS = frozenset(
    """at back begin c_str contains count data empty end endswith equals front length lookup lower rsplit size split
    startswith str substr trim upper value value_or""".split()  # noqa: SIM905
)
_READING_FUNCTIONS = frozenset(
    """all_of any_of assert cast count count_if dyn_cast enumerate equal failed find find_if formatv is_contained isa
    join max min none_of reverse seq succeeded to_string to_underlying to_vector zip
    zip_equal""".split()  # noqa: SIM905
)
_READING_VERBS = ("get", "is", "has", "find", "starts", "ends")

FILLING_METHODS = frozenset({"append", "assign", "clear", "emplace", "emplace_back", "insert", "push_back", "resize"})


def starts_with_word(name: str, *words: str) -> bool:
    """Whether a name starts with one of some words. `isOn` and `is_on` start with the word `is`, and `issue` does
    not."""
    return any(name.startswith(word) and not name[len(word) : len(word) + 1].islower() for word in words)


def is_reading_method(name: str) -> bool:
    return name in _READING_METHODS or starts_with_word(name, *_READING_VERBS) or name.startswith(("drop_", "take_"))


def is_reading_function(name: str) -> bool:
    return name.rpartition("::")[2] in _READING_FUNCTIONS


def is_factory(name: str) -> bool:
    return name.rpartition("::")[2].startswith("create") or name.endswith("Pass")
