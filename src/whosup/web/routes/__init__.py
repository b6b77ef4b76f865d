"""Every route, by whom it is for. Each declares its role, and a test checks that."""
