"""How closely provisions bear on a question."""
