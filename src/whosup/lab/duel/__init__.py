"""One against one, solved exactly: when HP is worth bidding."""
