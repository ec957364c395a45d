"""Commands, pages and the workflows that both call."""
