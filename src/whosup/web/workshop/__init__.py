"""The lab in the browser. The server only passes work on: worker processes do it."""
