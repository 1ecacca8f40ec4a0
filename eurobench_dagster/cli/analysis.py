"""The `compare` command."""


def compare() -> None:
    """Analyse lm-eval sample logs."""
