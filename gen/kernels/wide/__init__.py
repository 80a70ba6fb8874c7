"""Arithmetic on 64-bit integers, for descriptions that serve every instruction set.

This folder is no kernel. `steps.py` states the steps, and each other module provides them for one
kind of core. See docs/kernels/fixed.md.
"""
