"""Tells a language with far more flags than translations usually have."""

# Shares of test items. They are fixed, so that a warning doesn't depend on which other languages are built.
_LIMITS = {"a high-severity flag": (["high"], 0.02), "a high or medium flag": (["high", "medium"], 0.03)}
_ENOUGH_TO_TELL = 10  # flagged items


def flag_rate_warning(name: str, flagged: dict[str, int], items: int) -> str | None:
    """`flagged` counts a language's test items by their worst flag's severity."""
    for kind, (severities, limit) in _LIMITS.items():
        count = sum(flagged.get(severity, 0) for severity in severities)
        if count >= _ENOUGH_TO_TELL and count > limit * items:
            return (
                f"{count:,} of {items:,} {name} test items ({count / items:.1%}) have {kind}; the usual rate is well "
                f"under {limit:.0%}. Read them in report.html before you rely on its scores."
            )
    return None
