"""The servos and the IMUs of a real ToddlerBot, and the last line of safety."""
