"""Ingot beside PyTorch, on a real GPU."""
