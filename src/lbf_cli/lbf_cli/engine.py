"""Build a stereo network's TensorRT engine for this GPU, test it, and keep it."""

from argparse import ArgumentParser, Namespace

from rich.console import Console

from lbf_depth.settings import Matcher


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("weights", metavar="FILE", help="the network, as ONNX")
    parser.add_argument("--rebuild", action="store_true", help="even if there is one already")


def run(args: Namespace) -> int:
    from lbf_depth.loading import build_engine

    model = Matcher("tensorrt", args.weights).model
    with Console(stderr=True).status("building; on a Jetson this can take two hours"):
        path = build_engine(model, args.rebuild)
    print(path)
    return 0
