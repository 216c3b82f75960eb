"""The one error that means "fix your input" (exit 2). Its message never holds a requested value."""


class InputError(ValueError):
    """Bad input, or a row that needs a person's decision. The message names the cause."""
