# Turns about on the platform, to go down backwards. The pivot is ahead of the torso so that it
# ends where the descent begins: the cameras cannot see behind, and odometry misjudges a turn.
version: 1
kind: terrain
start: crawling
end: crawling
reliability: 0.98
entry: {edge: far, distance: [0.195, 0.25], angle_deg: 6, height: [0.06, 0.18],
        length: [0.37, 100], gaze: [0.0, -0.2]}
terrain: {type: platform, height: 0.11}
turn: {gait: crawl, angle_deg: 180, cycles: 6, pivot: 0.042}
then: descend_platform
training: {steps: 2_000_000}
