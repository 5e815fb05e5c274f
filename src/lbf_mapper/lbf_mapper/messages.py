"""Between the mapper's arrays and ROS's messages."""

from array import array

import numpy as np
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header

from lbf_common.errors import InputError
from lbf_interfaces.msg import MapUpdate, PolicyState
from lbf_mapper.cloud import Viewpoint
from lbf_mapper.height_map import CELL, Columns, Layers
from lbf_mapper.mapper import Update

TYPECODES = dict(zip(Columns._fields, "iiffff", strict=True))
FIELDS = ("x", "y", "z", "overhead", "range")


def viewpoint_of(state: PolicyState) -> Viewpoint:
    p, q = state.torso.position, state.torso.orientation
    position, quaternion = np.array([p.x, p.y, p.z]), np.array([q.x, q.y, q.z, q.w])
    finite = np.isfinite([*position, *quaternion, *state.neck, state.height]).all()
    if not finite or not quaternion.any():
        raise InputError("policy/state holds no usable pose")
    return Viewpoint(position, Rotation.from_quat(quaternion).as_matrix(), state.neck, state.height)


def between(first: Viewpoint, second: Viewpoint, share: float) -> Viewpoint:
    turn = Rotation.from_matrix(first.attitude.T @ second.attitude).as_rotvec()
    return Viewpoint(
        position=first.position + share * (second.position - first.position),
        attitude=first.attitude @ Rotation.from_rotvec(share * turn).as_matrix(),
        neck=first.neck + share * (second.neck - first.neck),
        height=first.height + share * (second.height - first.height),
    )


def to_message(update: Update, header: Header) -> MapUpdate:
    columns = {
        name: array(code, getattr(update.columns, name).astype(code).tobytes())
        for name, code in TYPECODES.items()
    }
    return MapUpdate(header=header, ground=update.ground, **columns)


def from_message(message: MapUpdate) -> Update | None:
    """None for a frame that could not be used."""
    columns = Columns(*(np.array(getattr(message, name)) for name in Columns._fields))
    whole = len({len(values) for values in columns}) == 1 and np.isfinite(message.ground)
    return Update(columns, message.ground) if whole and not message.fault else None


def terrain_cloud(layers: Layers, header: Header) -> PointCloud2:
    """A point on each floor and each ceiling. `overhead` is 1 for a ceiling."""
    heights = np.stack([layers.floor, layers.ceiling])
    overhead, x, y = known = np.nonzero(np.isfinite(heights))
    middles = (np.array([x, y]) + layers.corner[:, None] + 0.5) * CELL
    rows = np.column_stack([*middles, heights[known], overhead, layers.range[x, y]]).astype("<f4")
    return PointCloud2(
        header=header,
        height=1,
        width=len(rows),
        fields=[
            PointField(name=name, offset=4 * i, datatype=PointField.FLOAT32, count=1)
            for i, name in enumerate(FIELDS)
        ],
        point_step=4 * len(FIELDS),
        row_step=rows.nbytes,
        data=array("B", rows.tobytes()),
        is_dense=True,
    )
