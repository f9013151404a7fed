"""The benchmark of CG-DPO."""
