"""A robot that the real driver can open: servos on pseudo-terminals, and IMUs in a file."""
