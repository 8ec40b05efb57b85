"""Lessons: a teacher judges plans, and a learner hears the verdicts."""
