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
    stop_grace_period: 55s  # to lower the robot
    environment:
      HOME: ${HOME}
      PYTHONNOUSERSITE: "1"  # the host's ~/.local is not for this Python
    volumes:
      - /dev:/dev  # so that a camera that is plugged in again comes back
      - /run/udev:/run/udev:ro  # how `joy` finds a gamepad
      # The entry point becomes the owner of this folder, with that user's groups.
      - ${HOME}:${HOME}
      - /etc/passwd:/etc/passwd:ro
      - /etc/group:/etc/group:ro

volumes:
  home:
