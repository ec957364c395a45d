"""A plant's own table of time, tag and value, read in place and never written."""
