"""Arrays and frames in, frozen dataclasses and frames out. No Dash, SQL, files or clock."""
