"""Puts each depth image where it belongs in the map, and fuses it."""

from typing import NamedTuple

import numpy as np

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_depth.calibration import Calibration
from lbf_mapper.cloud import Viewpoint, to_cloud
from lbf_mapper.height_map import Columns, HeightMap
from lbf_mapper.levelling import Leveller
from lbf_mapper.scale import ScaleCheck
from lbf_mapper.voxels import Voxels


class Update(NamedTuple):
    """What one frame changed."""

    columns: Columns
    ground: float  # m: the height in the map of what the robot stands on


class Mapper:
    """The map's heights are odom's, less what odometry's height has drifted by."""

    def __init__(self) -> None:
        self.map = HeightMap()
        self._voxels, self._leveller, self._scale = Voxels(), Leveller(), ScaleCheck()

    def see(self, depth: Array, camera: Calibration, viewpoint: Viewpoint, time: float) -> Update:
        attitude = viewpoint.attitude @ self._leveller.mounting.as_matrix()
        cloud = to_cloud(depth, camera, viewpoint._replace(attitude=attitude))
        plane = cloud.flat_ground(self._leveller.max_tilt)
        if doubt := self._scale.doubt(camera, viewpoint, cloud, plane):
            raise InputError(doubt)
        self.map.follow(viewpoint.position[:2])
        cloud = self._leveller.level(cloud, plane, attitude, self.map)
        columns = self._voxels.fuse(cloud, ground := self._ground(viewpoint))
        self.map.paste(columns, time)
        return Update(columns, ground)

    def skip(self, viewpoint: Viewpoint) -> Update:
        """For a frame that is not to be fused."""
        return Update(Columns(*np.empty((len(Columns._fields), 0), int)), self._ground(viewpoint))

    def _ground(self, viewpoint: Viewpoint) -> float:
        return float(viewpoint.position[2] + self._leveller.lift - viewpoint.height)
