"""What `ask` needs of the store: the basis for an answer, and the check of one."""
