"""The ground that one robot trains on. It starts at the origin, and faces along x.

A term draws from `rng`; given None, it gives its nominal terrain. It always gives equally many
boxes, since a fleet's models must be alike.
"""

import numpy as np

from lbf_motion.staging import stage
from lbf_sim.terrain import Box
from lbf_skills.registry import Registry
from lbf_skills.skill import Skill

terrain_term = Registry("terrain term")


@terrain_term
def obstacle(skill: Skill, rng: np.random.Generator | None) -> list[Box]:
    """The skill's own `terrain`, anywhere within its `entry`; or else a level floor."""
    return stage(skill, rng)
