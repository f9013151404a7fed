"""Citation grounding: finding citations, and checking them against the law store."""
