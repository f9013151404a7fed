"""What the `e2b` back end is made of. `agent`, and all that it imports, also runs on the remote machine."""
