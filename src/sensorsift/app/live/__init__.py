"""The watcher: it takes in live readings, and keeps the analyses current."""
