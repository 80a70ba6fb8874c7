"""Thumb, the instruction set of the Cortex-M cores."""
