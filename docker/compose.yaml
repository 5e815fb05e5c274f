# Name a service with `docker compose run`; `up` alone starts neither.
name: lbf
services:
  sim:
    profiles: [sim]
    build: {context: .., dockerfile: docker/Dockerfile.desktop}
    network_mode: host  # the web page listens on 127.0.0.1 only
    init: true
    volumes: ["home:/home/lbf"]

  robot:
    profiles: [robot]
    build: {context: .., dockerfile: docker/Dockerfile.jetson}
    runtime: nvidia
    # For `ros2` on the host. Discovery still stays on this computer.
    network_mode: host
    ipc: host
    privileged: true  # the serial board's device numbers are not fixed
    init: true
    stop_signal: SIGINT
    stop_grace_period: 45s  # to lower the robot
    volumes:
      - /dev:/dev  # so that a camera that is plugged in again comes back
      - ~/.config/lbf:/root/.config/lbf
      - ~/.cache/lbf:/root/.cache/lbf
      - ~/lbf-data:/data

volumes:
  home:
