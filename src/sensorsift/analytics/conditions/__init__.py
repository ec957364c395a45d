"""Index decomposition: windows of a signal, sorted by the machine's operating condition."""
