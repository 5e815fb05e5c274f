"""Runs one skill at 50 Hz and blends into the next."""
