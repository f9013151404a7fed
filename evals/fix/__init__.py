"""`fix` on real issues, beside mini-swe-agent."""
