"""Typed settings, read from a config folder."""
