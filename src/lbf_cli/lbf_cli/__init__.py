"""The lbf command."""
