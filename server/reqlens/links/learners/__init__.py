"""The learners, which turn answers into probabilities and choose the next question."""
