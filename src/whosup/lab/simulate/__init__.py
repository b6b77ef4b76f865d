"""Whole fights, played out: by compiled kernels over tables, or else on the fight engine."""
