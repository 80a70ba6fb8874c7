"""Keeps finished assembly between runs, since allocating its registers takes seconds."""

import pickle

from falconet import fingerprint
from falconet.asm import Module
from falconet.cache import Store
from falconet.kernels.contract import Implementation, Knobs, Setting


def describe(implementation: Implementation, setting: Setting, knobs: Knobs) -> Module:
    make = implementation.describe
    key = (fingerprint.of_module(make.__module__), make.__module__, setting, sorted(knobs.items()))
    kept = Store("kernels").remember(key, lambda: pickle.dumps(make(setting, knobs)))
    module: Module = pickle.loads(kept)
    return module
