"""ToddlerBot's measurements, from its authors' design (github.com/hshi74/toddlerbot).

Lengths are in mm and masses in g, all in the torso's frame with every joint at zero: upright, legs
straight, arms hanging. Only the left limbs are listed; the right ones are their mirror image, so
equal angles on both sides make a symmetric pose. Gears and rods are counted with the link that
carries them.
"""

from typing import Any, NamedTuple

Triple = tuple[float, float, float]


class Part(NamedTuple):
    """A link, and the joint that it turns on."""

    link: str
    parent: str
    joint: str
    axis: str
    anchor: Triple
    degrees: tuple[float, float]  # the joint's range
    mass: float
    centre: Triple  # of mass
    inertia: Triple  # kg·mm², about the centre of mass
    boxes: tuple[tuple[Triple, Triple], ...] = ()  # collision shapes: middle, side lengths


class Drive(NamedTuple):
    """A motor. `gears` gives joint angle per motor angle, for each joint that it moves."""

    motor: str
    model: str
    p_register: int
    gears: dict[str, float]


# fmt: off
TRUNK = (
    Part("torso", "", "", "", (0, 0, 0), (0, 0),
         1118.0, (-18.6, -4.2, 62.9), (2791, 2200, 2249),
         (((-25.5, 0, 60), (90, 130, 120)), ((-93, 0, 14.2), (45, 28.5, 28.5)))),
    Part("neck", "torso", "neck_yaw", "z", (-0.5, 0, 124), (-150, 150),
         6.0, (-0.5, 0, 132.2), (0.5, 0.6, 0.3)),
    Part("head", "neck", "neck_pitch", "y", (-0.5, 0, 139), (-35, 80),
         151.3, (-11.3, 4.6, 182.5), (116, 128, 99), (((-11, 0.5, 185.4), (70, 84, 60)),)),
    Part("waist", "torso", "waist_yaw", "z", (-16.5, 0, -2.5), (-90, 90),
         37.2, (-16.5, 0, -15.5), (2.7, 11.9, 11.6)),
    Part("pelvis", "waist", "waist_roll", "x", (-16.5, 0, -16.5), (-30, 30),
         109.2, (-16.7, 0, -42.1), (46, 93, 68), (((-16.2, 0, -51.8), (70, 120, 44.3)),)),
)
LEG = (
    Part("hip", "pelvis", "hip_pitch", "y", (-16.25, 37, -64.6), (-135, 105),
         110.6, (-16.25, 36.5, -76.6), (31, 31, 23), (((-16.25, 36.5, -76.6), (41, 41, 46.5)),)),
    Part("hip_bracket", "hip", "hip_roll", "x", (-16.25, 37, -88.6), (-45, 90),
         22.0, (-16.25, 37, -105.5), (9.2, 8, 4.4)),
    Part("thigh", "hip_bracket", "hip_yaw", "z", (-16.25, 37, -121.6), (-90, 90),
         160.7, (-26, 38.2, -156.7), (80, 62, 53), (((-25.8, 37.6, -153.1), (59, 48, 63)),)),
    Part("shin", "thigh", "knee", "y", (-16.25, 37, -166.1), (0, 120),
         29.0, (-11.7, 37, -216.7), (52, 13, 42), (((-16.25, 37, -217.2), (30, 46, 132.3)),)),
    Part("ankle", "shin", "ankle_pitch", "y", (-16.25, 37, -276.1), (-105, 55),
         172.7, (-34.2, 36.8, -264), (46, 105, 120), (((-34.8, 34.8, -264.1), (87, 42.4, 46.5)),)),
    Part("foot", "ankle", "ankle_roll", "x", (-16.25, 37, -276.1), (-70, 70),
         39.0, (-3.4, 37, -302.8), (29, 30, 9), (((-0.25, 37, -308.1), (110, 42, 14)),)),
)
ARM = (
    Part("shoulder_bracket", "torso", "shoulder_pitch", "y", (-20, 67, 101.75), (-270, 270),
         15.0, (-20, 79.9, 101.8), (3.2, 6.1, 7)),
    Part("shoulder", "shoulder_bracket", "shoulder_roll", "x", (-20, 94, 101.75), (-25, 90),
         119.2, (-20, 106.2, 98.9), (29, 35, 35), (((-20, 106, 98.8), (41, 46.5, 46)),)),
    Part("upper_arm", "shoulder", "shoulder_yaw", "z", (-20, 94, 76.75), (-180, 180),
         24.7, (-20, 94, 51), (10, 15, 7), (((-20, 94, 32.5), (46, 26, 54.2)),)),
    Part("elbow", "upper_arm", "elbow_roll", "x", (-20, 94, 15.75), (-130, 110),
         119.2, (-20, 106.2, 12.9), (29, 35, 35), (((-20, 106, 12.7), (41, 46.5, 46)),)),
    Part("forearm", "elbow", "elbow_yaw", "z", (-20, 94, -9.25), (-180, 180),
         30.2, (-20, 96.7, -42.6), (29, 17, 14), (((-20, 97.4, -54), (26, 59.3, 55.1)),)),
    Part("wrist", "forearm", "wrist_pitch", "y", (-20, 94, -70.25), (-120, 120),
         130.6, (-20, 94.7, -58.5), (35, 42, 37), (((-20, 94.5, -58.3), (41, 45, 46.5)),)),
    Part("hand", "wrist", "wrist_roll", "x", (-20, 94, -70.25), (-90, 90),
         43.0, (-21.4, 97.2, -108.9), (30, 27, 17), (((-21.5, 98.5, -117.25), (74, 50, 20)),)),
)

# What differs on the 2xm, which has larger hip servos and a heavier torso.
PARTS_2XM: dict[str, dict[str, Any]] = {
    "torso": {"mass": 1278.0, "centre": (-19.4, -3.9, 61.5), "inertia": (3411, 2719, 2684)},
    "hip": {"degrees": (-135, 45), "mass": 188.2, "centre": (-36.5, 36.8, -76.4),
            "inertia": (50, 131, 114), "boxes": (((-34.3, 34.8, -76.6), (85.8, 42.4, 46.5)),)},
    "hip_bracket": {"centre": (-14.5, 37, -105.8)},
    "thigh": {"boxes": (((-20.5, 37, -166), (48.6, 46, 36.9)),)},
    "hand": {"boxes": (((-18.5, 98.5, -117.25), (74, 50, 20)),)},
}
# fmt: on

HOME = {  # rad; standing. Joints not named are at zero.
    "hip_pitch": -0.091312,
    "knee": 0.380812,
    "ankle_pitch": -0.2895,
    "shoulder_pitch": 0.174533,
    "shoulder_roll": 0.087266,
    "shoulder_yaw": 1.570796,
    "elbow_roll": -0.523599,
    "elbow_yaw": -1.570796,
    "wrist_pitch": -1.22173,
}

STANDING_HEIGHT = 310.1  # of the torso in the home pose

# Losses outside the servos: damping (N·m·s/rad), armature (kg·m²), friction (N·m).
GEARED_LOSS = (0.01, 0.0, 0.01)
WAIST_ROLL_LOSS = (0.5, 0.002, 0.03)
WAIST_ROLL_PLAY = 0.03  # rad either way, in the bevel gears


def drives(variant: str) -> list[Drive]:
    """The 30 motors, in the order of their bus IDs."""
    large = variant == "2xm"
    hip, arm = ("XM430-W350", "2XC430") if large else ("2XC430", "2XL430")
    # motor, model, P register, gear on the left, gear on the right
    leg_rows = [
        ("hip_pitch", hip, 2100, 1.0, -1.0),
        ("hip_roll", hip, 2100, 1.0, -1.0 if large else 1.0),
        ("hip_yaw_drive", "XC330", 1500, 6 / 7, -6 / 7),
        ("knee", "XM430-W210", 2100, -1.0, 1.0),
        ("ankle_roll", "XC430", 1500, 1.0, -1.0),
        ("ankle_pitch", "XM430-W210", 2100, 1.0, -1.0),
    ]
    arm_rows = [
        ("shoulder_pitch", "XC430", 600, 1.0, -1.0),
        ("shoulder_roll", arm, 600, 1.0, 1.0),
        ("shoulder_yaw_drive", arm, 600, 1.0, -1.0),
        ("elbow_roll", arm, 600, 1.0, 1.0),
        ("elbow_yaw_drive", arm, 600, 1.0, -1.0),
        ("wrist_pitch_drive", arm, 600, 1.0, -1.0),
        ("wrist_roll", arm, 600, -1.0, -1.0),
    ]
    trunk = [
        Drive("neck_yaw_drive", "XC330", 1500, {"neck_yaw": -10 / 11}),
        Drive("neck_pitch_act", "XC330", 1500, {"neck_pitch": 1.0}),
        Drive("waist_act_1", "XC330", 1500, {"waist_roll": -7 / 24, "waist_yaw": 5 / 24}),
        Drive("waist_act_2", "XC330", 1500, {"waist_roll": 7 / 24, "waist_yaw": 5 / 24}),
    ]
    limbs = [
        Drive(
            f"{side}_{motor}",
            model,
            p,
            {f"{side}_{motor.removesuffix('_drive')}": gears[i]},
        )
        for rows in (leg_rows, arm_rows)
        for i, side in enumerate(("left", "right"))
        for motor, model, p, *gears in rows
    ]
    return trunk + limbs
