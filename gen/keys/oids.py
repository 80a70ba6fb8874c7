"""The Open Quantum Safe project's identifiers for Falcon, by family and degree."""

OIDS = {
    "current": {512: "1.3.9999.3.11", 1024: "1.3.9999.3.14"},
    "padded": {512: "1.3.9999.3.16", 1024: "1.3.9999.3.19"},
    "old": {512: "1.3.9999.3.6", 1024: "1.3.9999.3.9"},
    "first": {512: "1.3.9999.3.1", 1024: "1.3.9999.3.4"},
}
