"""The errors that the command line prints without a traceback."""


class InputError(Exception):
    """Something that the user can mend; the message says what and how."""


class NoBundle(Exception):
    """The recordings give no better networks; the message says why."""
