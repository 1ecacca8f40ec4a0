"""The `training-set` command."""


def training_set() -> None:
    """Assemble Belebele's English training set."""
