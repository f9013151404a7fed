"""`fix` on QuixBugs: small programs with a one-line fault each."""
