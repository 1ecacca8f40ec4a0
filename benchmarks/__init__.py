"""Measurements of speed, memory and accuracy. Not shipped."""
