"""Fuses depth images into a map of floor and ceiling heights."""
