"""Jobs on a Ray cluster. Its machines see the same files, so only jobs and results travel."""

import logging
import os
import sys
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import as_completed
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from lbf_common.errors import BrokenRunError, InputError
from lbf_eval.fingerprint import fingerprint

PASSED_ON = (
    "PYTHONPATH",
    "LD_LIBRARY_PATH",
    "AMENT_PREFIX_PATH",
    "MUJOCO_GL",
    "OPENBLAS_NUM_THREADS",
)
RETRIES = 5  # of a job whose worker or machine has died


def on_cluster(
    function: Callable[[Any], Any], jobs: Sequence[Any], address: str, inputs: Sequence[Path]
) -> Generator[tuple[int, Any], None, None]:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    import ray

    variables = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
    environment = {"env_vars": variables, "py_executable": sys.executable}
    try:
        ray.init(address, runtime_env=environment, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise InputError(f"--ray {address}: no cluster answers there: {error}") from error
    remote, version = ray.remote(num_cpus=1, max_retries=RETRIES)(_checked), fingerprint(inputs)
    try:
        with NamedTemporaryFile(dir=Path.cwd(), prefix=".lbf-") as marker:
            futures = {
                remote.remote(function, job, marker.name, inputs, version).future(): index
                for index, job in enumerate(jobs)
            }
            for future in as_completed(futures):
                yield futures[future], future.result()
    except ray.exceptions.RayTaskError as error:
        raise error.cause from error
    except ray.exceptions.RayError as error:
        raise BrokenRunError(f"the cluster failed; the same command goes on: {error}") from None
    finally:
        ray.shutdown()


def _checked(
    function: Callable[[Any], Any], job: Any, marker: str, inputs: Sequence[Path], version: str
) -> Any:
    """Runs on a worker."""
    machine, folder = os.uname().nodename, Path(marker).parent
    if not Path(marker).exists():
        raise InputError(f"{machine} does not share {folder}; mount it there, at the same path")
    os.chdir(folder)
    if fingerprint(inputs) != version:
        raise InputError(
            f"{machine} has other code, libraries or files than this machine began with"
        )
    return function(job)
