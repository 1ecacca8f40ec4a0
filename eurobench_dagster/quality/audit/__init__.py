"""Compares each published row with its English row, and flags what looks broken. Flags never alter a split."""

from eurobench_dagster.quality.audit.rates import flag_rate_warning
from eurobench_dagster.quality.audit.run import audit_english, audit_translation, prepare_english

__all__ = ["audit_english", "audit_translation", "flag_rate_warning", "prepare_english"]
