"""Each channel turns its platform's events into `Incoming`, and `Outgoing` into its messages."""
