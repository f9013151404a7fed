"""`vote` on real patches for SWE-bench's django and sympy issues."""
