"""Tables, plots, pages and spreadsheets."""
