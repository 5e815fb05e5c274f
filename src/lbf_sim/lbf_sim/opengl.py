"""One explanation for every use of OpenGL on a machine that has none."""

from collections.abc import Iterator
from contextlib import contextmanager

from lbf_common.errors import InputError


@contextmanager
def needing_opengl(who_needs: str) -> Iterator[None]:
    """Wraps the creation of a renderer. `who_needs` is a subject and its verb: "a video needs"."""
    try:
        yield
    except Exception as error:  # each GL library raises its own kind
        raise InputError(
            f"{who_needs} OpenGL ({error}); set MUJOCO_GL=egl and install "
            "libegl1, libegl-mesa0, libgl1 and libgl1-mesa-dri"
        ) from error
