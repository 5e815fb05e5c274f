"""The logger node: a small bag of a simulated run, with what `lbf replay` shows."""

from pathlib import Path
from typing import Any

from lbf_common.errors import OutputError
from lbf_operator.listening import ListeningNode
from lbf_operator.logs import discard, prune
from lbf_operator.thinning import PERIODS, Thinner
from lbf_operator.writing import BagWriter


class LoggerNode(ListeningNode):
    """Nobody asked for the log, so a run goes on without one. `failure` then says why."""

    def __init__(self, **node_kwargs: Any) -> None:
        super().__init__("logger", **node_kwargs)
        self._path = Path(self.declare("path", "", "The folder to make.", read_only=True))
        self._bag: BagWriter | None = None
        self.failure = ""
        try:
            self._bag = BagWriter(self._path)
        except OutputError as error:
            self.failure = str(error)
            return
        self._thinner = Thinner(self._bag.write)
        self.listen(PERIODS)

    def hear(self, topic: str, time: int, data: bytes) -> None:
        self._thinner.add(topic, time, data)
        if self.concluded:  # now, since with a page open the process may go on for hours
            self._close()

    def destroy_node(self) -> None:
        self._close()
        super().destroy_node()

    def _close(self) -> None:
        if self._bag:
            self._thinner.flush()
            self._bag.close()
            if not self._bag.count:  # the run never began, and must not pass for the latest
                discard(self._path)
            self.failure, self._bag = self._bag.failure, None
            prune(self._path.parent)
