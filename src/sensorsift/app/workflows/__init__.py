"""One use case each: read the store, analyse, record."""
