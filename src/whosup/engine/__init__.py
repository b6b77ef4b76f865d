"""The rules of play: from a command and a fight's state to the event that the command causes."""
