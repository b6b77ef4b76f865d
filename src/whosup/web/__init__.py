"""The live table: the GM's screen, the players' phones and the shared display."""
