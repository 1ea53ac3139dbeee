"""Gymnasium environments: `gymnasium.make("kheplab.gym:Khepera-v0")`, and `make_vec` likewise."""

from kheplab.extras import require

require("gymnasium", "gym").register(
    "Khepera-v0",
    entry_point="kheplab.gym.environments:KheperaEnv",
    vector_entry_point="kheplab.gym.environments:KheperaVectorEnv",
)
