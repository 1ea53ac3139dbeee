"""Studies: conditions × seeds, from an experiment file to a report."""
