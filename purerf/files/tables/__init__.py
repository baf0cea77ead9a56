"""Read tables from CSV files."""
