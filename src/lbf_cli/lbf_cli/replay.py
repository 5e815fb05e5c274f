"""Show a recorded run on the web page, or say what happened in it."""

import time
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from lbf_common.interrupts import stop_requests


def add_arguments(parser: ArgumentParser) -> None:
    text = "a log or a bag (default: the latest in runs/logs or bags)"
    parser.add_argument("recording", nargs="?", type=Path, metavar="RUN", help=text)
    text = "print its skills and events, and why it failed, in place of the page"
    parser.add_argument("--summary", action="store_true", help=text)


def run(args: Namespace) -> int:
    from lbf_viewer.loading import latest, load_run
    from lbf_viewer.summary import summary

    recorded = load_run(args.recording or latest())
    if args.summary:
        print(summary(recorded))
        return 0
    from lbf_viewer.page import Page

    with closing(Page(recorded)) as page, stop_requests() as stops:
        print(f"Watch at {page.server.url}, until you press Ctrl-C", flush=True)
        while not stops:
            time.sleep(0.1)
    return 0
