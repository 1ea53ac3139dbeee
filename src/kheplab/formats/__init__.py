"""One module for each file format. Nothing else in kheplab parses a file."""
