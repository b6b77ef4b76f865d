"""The round clock: each round opens, may wait for declarations and bids, and then has its turns."""
