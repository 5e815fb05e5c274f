"""What each package imports, and what its package.xml must therefore declare."""

import ast
import sys

# Look a new key up in rosdistro's rosdep/python.yaml: a Debian package's name need not be one.
ROSDEP_KEYS = {
    "cv2": "python3-opencv",
    "matplotlib": "python3-matplotlib",
    "mujoco": "python3-mujoco-pip",
    "numpy": "python3-numpy",
    "onnxruntime": "python3-onnxruntime-pip",
    "PIL": "python3-pil",
    "psutil": "python3-psutil",
    "pydantic": "python3-pydantic",
    "rich": "python3-rich",
    "scipy": "python3-scipy",
    "tensorboard": "python3-tensorboard-pip",
    "torch": "python3-torch",
    "trimesh": "python3-trimesh-pip",
    "yaml": "python3-yaml",
}
# rosdep does not know these; they come from requirements/.
PIP_ONLY = {
    "gymnasium",
    "imageio_ffmpeg",
    "joblib",
    "lz4",
    "mcap",
    "ray",
    "adafruit_bno08x",
    "adafruit_extended_bus",
    "rosbags",
    "ruamel",  # Ubuntu's is too old
    "mink",
    "mjviser",
    "onnx",
    "rsl_rl",
    "tensordict",
    "viser",
    "websockets",  # comes with viser
}


def imports_of(package):
    """The top-level names that a package's source imports, anywhere, beyond the standard ones."""
    names = set()
    for file in (package / package.name).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.level == 0:
                names.add(node.module)
    return {name.partition(".")[0] for name in names} - sys.stdlib_module_names - {package.name}


def needed_keys(package):
    return {ROSDEP_KEYS.get(name, name) for name in imports_of(package) - PIP_ONLY}
