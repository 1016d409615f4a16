"""Scores a model on the everyday jobs. See docs/evaluation.md."""
