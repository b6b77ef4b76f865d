"""What each viewer is shown: the order, the log, previews of actions, and the words for them."""
