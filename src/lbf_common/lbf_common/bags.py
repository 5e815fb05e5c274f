"""Messages from a ROS 2 bag, one at a time, as far as it can be read."""

import re
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from mcap.reader import NonSeekingReader
from rclpy.serialization import deserialize_message
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from lbf_common.errors import InputError

# rosbags makes code from a definition. Its parser checks each name in it, but not the type's own.
OUR_TYPE = re.compile("lbf_interfaces/msg/[A-Za-z0-9]+")
QUERY = (
    "SELECT name, type, timestamp, data FROM messages JOIN topics ON topic_id = topics.id "
    "ORDER BY messages.id"
)


class Record(NamedTuple):
    topic: str
    type_name: str
    time: int  # ns, when it was recorded
    data: bytes
    definition: str = ""  # of its type, as in a .msg file, if the bag has one

    def as_recorded(self) -> Any:
        """One of our own types, by the bag's definition, which may be an earlier release's.

        None for any other. The message has the attributes of rclpy's, as the type then was.
        """
        if not (self.definition and OUR_TYPE.fullmatch(self.type_name)):
            return None
        return _store(self.definition, self.type_name).deserialize_cdr(self.data, self.type_name)


@lru_cache(maxsize=16)
def _store(definition: str, type_name: str) -> Any:
    store = get_typestore(Stores.EMPTY)
    store.register(get_types_from_msg(definition, type_name))
    return store


def _mcap(path: Path) -> Iterator[Record]:
    """Front to back, since a recorder that lost power wrote no index."""
    with path.open("rb") as file:
        reader = NonSeekingReader(file, validate_crcs=True)
        for schema, channel, message in reader.iter_messages(log_time_order=False):
            definition = schema.data.decode() if schema and schema.encoding == "ros2msg" else ""
            type_name = schema.name if schema else ""
            yield Record(channel.topic, type_name, message.log_time, message.data, definition)


def _sqlite(path: Path) -> Iterator[Record]:
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
        yield from (Record(*row) for row in database.execute(QUERY))


READERS = {".mcap": _mcap, ".db3": _sqlite}


class Bag:
    def __init__(self, path: Path) -> None:
        """`path` is the bag's folder, or one of its files."""
        files = [file for file in (path.iterdir() if path.is_dir() else [path]) if file.is_file()]
        self._files = sorted((file for file in files if file.suffix in READERS), key=_part_number)
        if not self._files:
            cure = "; decompress it with zstd" * any(file.suffix == ".zstd" for file in files)
            raise InputError(f"{path}: not a bag: expected .mcap or .db3 files{cure}")
        self.path, self.name = path, path.resolve().name if path.is_dir() else path.stem
        self.damage = ""  # where and why reading stopped early
        self._topics: set[str] = set()

    def has(self, name: str) -> bool:
        """Whether a message on that topic was among those passed so far."""
        return any(_is_named(topic, name) for topic in self._topics)

    def messages(self, types: Mapping[str, type]) -> Iterator[tuple[str, Any]]:
        """Of the topics named in `types`, in whichever one namespace they are."""
        namespaces = set()
        for record in self.records():
            self._topics.add(topic := record.topic)
            if name := next((name for name in types if _is_named(topic, name)), None):
                namespaces.add(topic.removesuffix(name))
                if len(namespaces) > 1:
                    raise InputError(f"{self.path}: holds two robots: {sorted(namespaces)}")
                try:
                    message = record.as_recorded() or deserialize_message(record.data, types[name])
                except Exception as error:  # rclpy's errors have no public base
                    problem = "is compressed message by message, or has another release's types"
                    raise InputError(f"{self.path}: {topic} {problem}") from error
                yield name, message

    def records(self) -> Iterator[Record]:
        for file in self._files:
            try:
                yield from READERS[file.suffix](file)
            except Exception as error:  # a cut can come anywhere, in any of the parsers
                self.damage = f"{file.name} is cut short or damaged ({type(error).__name__})"
                return


def _is_named(topic: str, name: str) -> bool:
    return f"/{topic}".endswith(f"/{name}")


def _part_number(file: Path) -> int:
    return int(found[0]) if (found := re.search(r"\d+$", file.stem)) else 0
