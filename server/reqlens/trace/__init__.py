"""The evidence: declared and decided links. Never imports a learner."""
