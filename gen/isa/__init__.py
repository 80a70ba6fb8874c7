"""One package for each instruction set. `Core.isa` names the one that a core runs."""
