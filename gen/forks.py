"""Makes a fork wait while another thread does something that a child could not inherit safely."""

# The last handler to be registered runs first. Ours must run before that of logging, which takes
# a lock that an import inside `postponed` may need.
import logging  # noqa: F401
import os
import threading

# Hold it only for work that ends by itself: importing modules, or starting a program. A child
# would wait for ever on a half-done import, and would hold a starting program's pipes open.
postponed = threading.RLock()

os.register_at_fork(
    before=postponed.acquire, after_in_parent=postponed.release, after_in_child=postponed.release
)
