"""Machine code: compiling it, its memory, and the loops that feed a kernel from arrays."""
