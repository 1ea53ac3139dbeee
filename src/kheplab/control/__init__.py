"""Controllers, and runs of them in worlds: this joins networks to robots."""
