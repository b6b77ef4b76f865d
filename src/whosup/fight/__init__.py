"""The fight: commands are checked against a state and give events, which fold into the next state."""
