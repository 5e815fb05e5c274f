"""What every lbf package shares: errors, files and the base node."""
