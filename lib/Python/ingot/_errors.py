"""What the package raises. The native module finds these by name."""


class Error(Exception):
    """The base of Ingot's errors."""


class CompileError(Error):
    """The compiler refused a model or an option."""


class LoadError(Error):
    """A file is not a compiled model, or this machine cannot run it."""


class InputError(Error, ValueError, TypeError):
    """An input is missing or unknown, or has the wrong type or shape."""


class RunError(Error, RuntimeError):
    """A call failed, as when a token is outside its table."""
