"""The graph, its checkpoints and its sessions."""
