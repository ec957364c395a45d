"""Layouts and thin callbacks. A callback parses the address, calls a workflow and hands on the result."""
