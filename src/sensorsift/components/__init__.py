"""Results in, Plotly figures and Dash trees out. No SQL and no callbacks."""
