"""What lasts from one fight to the next: the library of parties and foes."""
