"""A ROS 2 bag in MCAP, whose topics have the same names in whatever namespace the run was."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Final

from rosbags import interfaces as bag
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer, WriterError

from lbf_common.errors import OutputError
from lbf_common.files import writing
from lbf_operator.topics import TOPICS, typestore
from lbf_operator.transforms import TF_STATIC, TF_TYPE

BAG_VERSION: Final = 8  # the last that Humble reads
UNSET = bag.QosTime(0, 0)
LATCHED = bag.Qos(  # so that `ros2 bag play` offers it to those who come late
    history=bag.QosHistory.KEEP_LAST,
    depth=1,
    reliability=bag.QosReliability.RELIABLE,
    durability=bag.QosDurability.TRANSIENT_LOCAL,
    deadline=UNSET,
    lifespan=UNSET,
    liveliness=bag.QosLiveliness.AUTOMATIC,
    liveliness_lease_duration=UNSET,
    avoid_ros_namespace_conventions=False,
)


class BagWriter:
    """A full disk ends the recording, and not the run. `failure` then says so."""

    def __init__(self, path: Path) -> None:
        self.path, self.count, self.failure = path, 0, ""
        self._channels: dict[str, Any] = {}
        self._writer = Writer(path, version=BAG_VERSION, storage_plugin=StoragePlugin.MCAP)
        self._writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        try:
            with writing(path):
                self._writer.open()
        except WriterError as error:
            raise OutputError(str(error)) from error

    def write(self, topic: str, time: int, data: bytes) -> None:
        """`topic` is one of TOPICS, or TF's."""
        if not self.failure:
            with self._noting_failure():
                channel = self._channels.get(topic) or self._add_channel(topic)
                self._writer.write(channel, time, data)
                self.count += 1

    def close(self) -> None:
        if self._writer.storage and not self.failure:
            with self._noting_failure():
                self._writer.close()

    def _add_channel(self, topic: str) -> Any:
        known = TOPICS.get(topic)
        latched = known.latched if known else topic == TF_STATIC
        self._channels[topic] = self._writer.add_connection(
            f"/{topic.lstrip('/')}",
            known.type_name if known else TF_TYPE,
            typestore=typestore(),
            offered_qos_profiles=[LATCHED] * latched,
        )
        return self._channels[topic]

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            with writing(self.path):
                yield
        except OutputError as error:
            self.failure = f"{error}. The recording ends early"
