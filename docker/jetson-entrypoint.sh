#!/bin/bash
# Runs a command, or the robot with the given launch arguments, as the host's user. That user
# could not reach the shared memory of nodes that ran as root, and a call to /estop would hang.
# shellcheck disable=SC1091
set -e
uid=$(stat -c %u "$HOME")
if [ "$uid" = 0 ]; then
  echo "lbf: the robot must not run as root; use docker without sudo, or with 'sudo -E'" >&2
  exit 2
fi
source /opt/ros/humble/setup.bash
source /opt/lbf/.lbf/humble/install/setup.bash
export PATH="/opt/lbf:$PATH"
if [[ $# = 0 || $1 = *:=* ]]; then
  # `docker stop` signals launch alone, which in a terminal would not tell the nodes.
  set -- ros2 launch --noninteractive lbf_bringup robot.launch.py "$@"
fi
as_user=(setpriv --reuid="$uid" --regid="$(stat -c %g "$HOME")" --init-groups --)
"${as_user[@]}" mkdir -p "$HOME/lbf-data" >&2
exec "${as_user[@]}" env --chdir="$HOME/lbf-data" "$@"
