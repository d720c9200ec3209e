"""What a command line of the compiler runs."""
