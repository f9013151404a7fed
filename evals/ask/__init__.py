"""`vouchgraph eval ask`: the citations of models alone, with retrieval, and with the repair loop."""
