"""Who may come to the table, and what each of them may do."""
