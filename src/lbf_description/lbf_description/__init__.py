"""ToddlerBot's figures, and the models generated from them."""
