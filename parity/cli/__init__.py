"""Arguments, progress and exit status. Heavy imports wait until a command needs them."""
