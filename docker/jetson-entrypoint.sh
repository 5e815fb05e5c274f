#!/bin/bash
# shellcheck disable=SC1091
set -e
source /opt/ros/humble/setup.bash
source /opt/lbf/.lbf/humble/install/setup.bash
export PATH="/opt/lbf:$PATH"
exec "$@"
