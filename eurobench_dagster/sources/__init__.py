"""Fetching upstream files, and reading each layout into one common frame."""
