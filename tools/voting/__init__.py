"""SemanticVote: judging candidates by how they behave."""
