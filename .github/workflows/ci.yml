name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      # The linters' verdicts depend on their versions, so this is Debian 12 and not the runner.
      image: debian:12
      # Privileged for io_uring, FUSE and loop devices. /var/tmp is then a disk file system.
      options: --privileged --init
      volumes:
        - /dev:/dev
        - /var/tmp:/var/tmp
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run
