"""The one exception that gagast raises for bad input."""


class GagastError(Exception):
    """Something that the user can put right. The message is one sentence that names the cause."""
