"""Helpers for development. Not shipped."""
