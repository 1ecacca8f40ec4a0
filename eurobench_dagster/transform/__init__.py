"""Frames in, frames out: select, merge, pin, plan and permute. No I/O."""
