"""Puts each depth image where it belongs in the map, and fuses it."""

from typing import NamedTuple

import numpy as np

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_depth.calibration import Calibration
from lbf_mapper.cloud import Viewpoint, to_cloud
from lbf_mapper.height_map import Columns, HeightMap
from lbf_mapper.levelling import MOST_TILT, Leveller
from lbf_mapper.scale import ScaleCheck
from lbf_mapper.voxels import Voxels

UNDERNEATH = 0.15  # m round a fallen robot, from which the map says what it lies on


class Update(NamedTuple):
    """What one frame changed."""

    columns: Columns
    ground: float  # m: the height in the map of what the robot stands on


class Mapper:
    """The map's heights are odom's, less what odometry's height has drifted by."""

    def __init__(self) -> None:
        self.map = HeightMap()
        self._voxels, self._leveller, self._scale = Voxels(), Leveller(), ScaleCheck()
        self._stood_on = 0.0  # m: the ground at the last frame that was fused
        self.fallen = False  # since that frame

    def see(self, depth: Array, camera: Calibration, viewpoint: Viewpoint, time: float) -> Update:
        attitude = viewpoint.attitude @ self._leveller.mounting.as_matrix()
        cloud = to_cloud(depth, camera, viewpoint._replace(attitude=attitude))
        plane = cloud.flat_ground(MOST_TILT)
        if doubt := self._scale.doubt(camera, viewpoint, cloud, plane):
            raise InputError(doubt)
        self.map.follow(viewpoint.position[:2])
        self._land(viewpoint)
        cloud = self._leveller.level(cloud, plane, attitude, self.map)
        columns = self._voxels.fuse(cloud, ground := self._ground(viewpoint))
        self.map.paste(columns, time)
        self._stood_on, self.fallen = ground, False
        return Update(columns, ground)

    def skip(self, viewpoint: Viewpoint) -> Update:
        """For a frame that is not to be fused."""
        self._land(viewpoint)
        return Update(Columns(*np.empty((len(Columns._fields), 0), int)), self._ground(viewpoint))

    def _land(self, viewpoint: Viewpoint) -> None:
        """A fall puts odometry's height out by as much as a step, so the map says where it lies."""
        if self.fallen:
            floor = self.map.around(viewpoint.position[:2], UNDERNEATH).floor
            ground = np.nanmedian(floor) if np.isfinite(floor).mean() > 1 / 2 else self._stood_on
            self._leveller.lift += float(ground) - self._ground(viewpoint)

    def _ground(self, viewpoint: Viewpoint) -> float:
        return float(viewpoint.position[2] + self._leveller.lift - viewpoint.height)
