"""Train skills from their keyframes, sharing out the cores; or train the classifier."""

import multiprocessing
import os
import signal
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path

from rich.console import Console
from rich.markup import escape
from rich.progress import Progress, TextColumn

from lbf_cli.flags import number
from lbf_cli.trials import usable_cores
from lbf_common.errors import InputError, unknown_name
from lbf_common.files import check_output, write_atomic

CLASSIFIER = "classifier"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("names", nargs="*", metavar="SKILL", help=f"skills by name, or `{CLASSIFIER}`")
    add("--all", action="store_true", help="every skill")
    add("--skills", type=Path, metavar="DIR", help="a folder of skills (default: the shipped ones)")
    add(
        "--out",
        type=Path,
        default=Path("runs"),
        metavar="DIR",
        help="a run there resumes (default: runs)",
    )
    add(
        "--steps", type=number(int, 1, 10**10), metavar="N", help="default: what the skill asks for"
    )
    add("--seed", type=number(int, 0, 10**9), default=0, metavar="N", help="default: 0")
    add(
        "--adopt",
        action="store_true",
        help="afterwards, replace the policy in use with the new one",
    )


def run(args: Namespace) -> int:
    from lbf_skills.catalogue import load_catalogue

    if args.names == [CLASSIFIER] and not args.all:
        from lbf_classifier.model import SHIPPED
        from lbf_training.classifier import train

        check_output(args.out / CLASSIFIER / SHIPPED.name)
        _deliver(train(args.out / CLASSIFIER, args.seed), SHIPPED, args.adopt)
        return 0

    catalogue = load_catalogue(args.skills)
    if args.all == bool(args.names):
        raise InputError(f"give --all, or `{CLASSIFIER}`, or some of: {', '.join(catalogue)}")
    names = list(dict.fromkeys(args.names or catalogue))
    for name in set(names) - set(catalogue):
        raise InputError(unknown_name("skill", name, catalogue))
    for name in names:
        check_output(args.out / name / f"{name}.onnx")
    _train_side_by_side(names, args)
    for name in names:
        _deliver(args.out / name / f"{name}.onnx", catalogue.policy_path(name), args.adopt)
    return 0


def _deliver(trained: Path, in_use: Path, adopt: bool) -> None:
    if adopt:
        write_atomic(in_use.resolve(), trained.read_bytes())
    print(f"{trained}" + (f" -> {in_use}" if adopt else " (add --adopt to put it to use)"))


def _train_side_by_side(names: list[str], args: Namespace) -> None:
    context = multiprocessing.get_context("spawn")
    waiting, cores = list(names), max(1, usable_cores() // len(names))
    running: dict[Connection, BaseProcess] = {}
    columns = (*Progress.get_default_columns(), TextColumn("{task.fields[remark]}", markup=False))
    with Progress(*columns, console=Console(stderr=True)) as bars:
        tasks = {name: bars.add_task(escape(name), total=1.0, remark="waiting") for name in names}
        try:
            while waiting or running:
                while waiting and len(running) < usable_cores():
                    name, (receiver, sender) = waiting.pop(0), context.Pipe(duplex=False)
                    worker: BaseProcess = context.Process(
                        target=_work, args=(name, args, cores, sender), name=name
                    )
                    worker.start()
                    sender.close()
                    running[receiver] = worker
                ready = wait(running)
                for pipe in [pipe for pipe in running if pipe in ready]:
                    if news := _receive(pipe, running[pipe]):
                        stage, done, remark = news
                        bars.update(
                            tasks[running[pipe].name], completed=done, remark=remark or stage
                        )
                    else:
                        del running[pipe]
        finally:
            for worker in running.values():
                if worker.pid and worker.is_alive():
                    os.kill(worker.pid, signal.SIGINT)  # it saves its checkpoint, then ends
            for worker in running.values():
                worker.join()


def _receive(pipe: Connection, worker: BaseProcess) -> tuple[str, float, str] | None:
    """The worker's next report, or None once it has ended."""
    try:
        news: tuple[str, float, str] | InputError = pipe.recv()
    except EOFError:
        worker.join()
        if worker.exitcode:
            raise SystemExit(f"lbf: training {worker.name} failed") from None
        return None
    if isinstance(news, InputError):
        raise news
    return news


def _work(name: str, args: Namespace, cores: int, pipe: Connection) -> None:
    os.setpgrp()  # so that Ctrl-C arrives once, by way of the parent
    with suppress(KeyboardInterrupt):
        from lbf_skills.catalogue import load_catalogue
        from lbf_training.run import train_skill

        try:
            catalogue, folder = load_catalogue(args.skills), args.out / name
            train_skill(
                catalogue, name, folder, args.steps, args.seed, lambda *news: pipe.send(news), cores
            )
        except InputError as error:
            pipe.send(error)
