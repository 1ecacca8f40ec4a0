"""Assembles Belebele's English training set from six archives."""
