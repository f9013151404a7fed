"""Models that run on this machine, on CTranslate2 in int8."""
