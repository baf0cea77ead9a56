"""One family of errors for bad input. Each message names the place and the cause."""


class InputError(ValueError):
    """purerf was given something that it cannot use."""


class DataError(InputError):
    """A row, a target, a weight or a table is invalid."""


class ParameterError(InputError):
    """A parameter is out of range, or conflicts with another."""


class ModelFileError(InputError):
    """A saved model is damaged, too large, or from a later version."""


class UnsupportedError(InputError):
    """Another library's model uses something that purerf would have to approximate."""
