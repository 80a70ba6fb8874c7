"""Keeps finished assembly between runs, since allocating its registers takes seconds."""

import pickle

from falconet import fingerprint
from falconet.asm import Module
from falconet.cache import Store
from falconet.kernels.family import Family, Knobs, Setting


def describe(family: Family, setting: Setting, knobs: Knobs) -> Module:
    code = fingerprint.of_module(family.describe.__module__)
    key = (code, family.name, setting, sorted(knobs.items()))
    kept = Store("kernels").remember(key, lambda: pickle.dumps(family.describe(setting, knobs)))
    module: Module = pickle.loads(kept)
    return module
