"""Files of readings and catalogs. Libraries decode and parse; this package decides what a table means."""
