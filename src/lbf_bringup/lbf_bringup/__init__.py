"""The list of nodes, their parameters and the launch files."""
