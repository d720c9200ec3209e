from pipeline_planner._cli.options import READ_ONLY_TREE, ReadOnlyTree, TextOrJson, answer
from pipeline_planner._render.documents.flags import flags_document
from pipeline_planner._render.text.flags import flags_text


def command(word: str = "", /, *, format: TextOrJson = "text", tree: ReadOnlyTree = READ_ONLY_TREE) -> None:
    """List the compiler's flags, with their defaults and the passes that they guard or configure.

    Example: `planner flags transpose`

    Parameters
    ----------
    word
        Only those with this in their name or description.
    """
    with tree.open() as project:
        listing = flags_document(project, word)
        answer(format, listing, lambda: flags_text(listing, project.profile.short))
