"""The one exception that gagast raises for bad input."""

from importlib.util import find_spec


class GagastError(Exception):
    """Something that the user can put right. The message is one sentence that names the cause."""


def need_extra(extra: str, *modules: str) -> None:
    """Fail before any work is done if an optional part is not installed."""
    if not all(map(find_spec, modules)):
        raise GagastError(f"This needs gagast's {extra} extra; in its checkout, run pip install '.[{extra}]'.")
