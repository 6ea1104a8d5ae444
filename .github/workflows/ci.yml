name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    # The formatter and the linter must be Debian 12's. The tests trace their children, and switch off address randomisation.
    container:
      image: debian:12
      options: --init --cap-add=SYS_PTRACE --security-opt seccomp=unconfined --shm-size=1g
    timeout-minutes: 45
    steps:
      - run: apt-get update -qq && apt-get install -y -qq --no-install-recommends ca-certificates git procps
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE" && .ci/run
