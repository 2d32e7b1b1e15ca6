"""Builds the published notebooks from their source, and proves that they are sound."""
