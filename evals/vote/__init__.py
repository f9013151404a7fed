"""`vouchgraph eval vote`: the voting rules on pools of real samples."""
