"""Type checkers behind one interface: which errors a change brings, and whether a repair is honest."""
