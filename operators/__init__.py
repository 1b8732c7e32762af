"""The instrument's operators, one to a file. They do no I/O and take time from the scheduler."""
