"""CG-DPO: teaching a causal model to prefer real citations, by DPO on a LoRA adapter."""
