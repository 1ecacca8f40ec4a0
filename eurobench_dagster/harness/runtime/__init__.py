"""The code of EuroBench's lm-eval tasks. Each release has a copy, so it imports nothing else of EuroBench."""
