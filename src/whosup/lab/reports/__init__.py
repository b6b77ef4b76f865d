"""What the lab found, as findings, tables and charts."""
