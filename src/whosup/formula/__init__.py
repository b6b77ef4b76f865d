"""Formulas: parsed to a tree, linked to a rule's names, then worked out, rolled or explained."""
