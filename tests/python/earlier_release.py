"""Builds the release that today's must stay compatible with, from the git history, and keeps it in the build folder."""

import subprocess

import pytest
from conftest import BUILD, SOURCE, run

COMMIT = "459fc27"
TARGETS = ("blas", "blas64", "liftblas-wheels", "liftblas", "simulated-device")


def build_earlier_release():
    """Returns the folder of its source, which has the build in `build`."""
    folder = BUILD.resolve() / COMMIT
    if not (folder / "build/build.ninja").exists():
        archive = subprocess.run(["git", "-C", SOURCE, "archive", COMMIT], capture_output=True)
        if archive.returncode != 0:
            pytest.skip(f"needs the git history with {COMMIT}")
        folder.mkdir(exist_ok=True)
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        # Its device's arithmetic would else take a minute to tune.
        with open(folder / "CMakeLists.txt", "a") as file:
            file.write("target_compile_options(simulated-device PRIVATE -O2)\n")
        options = ["-DCMAKE_BUILD_TYPE=None", "-DCMAKE_CXX_FLAGS=-O0 -w", "-DLIFTBLAS_CUDA=OFF"]
        run("cmake", "-S", folder, "-B", folder / "build", "-G", "Ninja", *options)
    run("cmake", "--build", folder / "build", "--target", *TARGETS, timeout=1800)
    return folder
