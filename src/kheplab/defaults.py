"""Defaults that Python and the command line share. Here, `--help` can show them without Numba."""

WORLD = "arena"
CLASSIC_SEED = 2  # its controller also passes the recipe's worked example
HIDDEN, RATE, MOMENTUM, TOLERANCE = 5, 0.2, 0.9, 0.001
SCORED_RUNS, SCORED_STEPS = 64, 10_000
DRIVEN_STEPS = 2_000
DIGITS_SEED = 2  # its network also reads both distorted digits
TRAINING_RATE, TABLE_HIDDEN = 0.1, 8  # of `kheplab train`
UI_PORT, WORKSPACE = 8577, "~/kheplab-work"
OPTIMISER, POPULATION, GENERATIONS = "cma-es", 64, 100
BAUD = 38_400
USER_MODULE = "kheplab_controller_"  # starts the name under which a user's file is imported
