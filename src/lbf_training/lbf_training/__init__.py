"""Learning: skills by PPO, and the classifier. Importing this registers Gymnasium's ids."""

from importlib.util import find_spec


def _register() -> None:
    from gymnasium import register

    from lbf_skills.catalogue import SHIPPED

    shipped = [path.stem for path in sorted(SHIPPED.glob("*.yaml"))]
    for name in (*shipped, "skill"):  # the last is for a user's own
        register(
            f"lbf/{name}-v0",
            entry_point="lbf_training.gym:SkillEnv",
            vector_entry_point="lbf_training.gym:SkillVectorEnv",
            kwargs={"skill": name} if name in shipped else {},
        )


if find_spec("gymnasium"):  # scoring skills and making datasets do without it
    _register()
