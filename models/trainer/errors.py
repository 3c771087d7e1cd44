"""The one error that the command line prints without a traceback."""


class InputError(Exception):
    """Something that the user can mend; the message says what and how."""
