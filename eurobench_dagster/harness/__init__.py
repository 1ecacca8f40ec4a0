"""Writes a release's lm-eval tasks. `runtime/` is the code that ships with them."""
