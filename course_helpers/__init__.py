"""Helpers for a course in unsupervised learning."""
