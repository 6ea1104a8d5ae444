"""Which of NVIDIA's libraries a build takes, and which copy the server loads. They and the driver are fakes."""

import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from conftest import BUILD, SOURCE, run

FETCH = SOURCE / "packaging/fetch-cuda"


@pytest.fixture(autouse=True)
def driver(monkeypatch, tmp_path):
    Path("driver").mkdir()
    shutil.copy(BUILD / "tests/libfake-driver.so", "driver/libcuda.so.1")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path / "driver"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.delenv("CUDA_WHEELS", raising=False)


def toolkit(version):
    """The variables under which CMake finds this version, or for None nothing."""
    if version is None:
        return {"PATH": ""}
    root = Path("toolkit").resolve()
    libraries = [
        f"lib64/lib{name}" for name in ("cudart.so", "cudart_static.a", "cublas.so", "cusolver.so", "nvrtc.so")
    ]
    for file in ("bin/nvcc", "include/cuda_runtime.h", "include/cublas_v2.h", *libraries):
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        (root / file).touch(0o755)
    (root / "bin/nvcc").write_text(f"#!/bin/sh\necho 'Cuda compilation tools, release {version}, V{version}.1'\n")
    return {"CUDAToolkit_ROOT": root}


@pytest.mark.parametrize(
    ("cuda", "cards", "installed", "major", "reason"),
    [
        (13000, [86], None, 13, "CUDA 13.0 on compute capability 8.6, and there is no CUDA toolkit"),
        (14010, [75], None, 13, "CUDA 14.1"),
        (13000, [61], None, 12, "capability 6.1"),
        (13000, [75, 70], None, 12, "capability 7.0 and 7.5"),
        (12020, [89], None, 12, "CUDA 12.2"),
        (11040, [86], None, None, "needs CUDA 11.8"),
        (13000, [86], "11.8", None, "11.8, suits"),
        (12020, [120], "12.8", None, "12.8, suits"),
        (12080, [120], "12.4", 12, "12.4, does not suit"),
        (12040, [90], "12.2", 12, "12.2, does not suit"),
        (12040, [86], "13.0", 12, "13.0, does not suit"),
        (13000, [61], "13.0", 12, "13.0, does not suit"),
        (13000, [86], "11.2", 13, "there is no CUDA toolkit"),
    ],
)
def test_the_newest_wheels_that_run_unless_the_toolkit_does(tmp_path, cuda, cards, installed, major, reason):
    for fetched in ("cuda12-wheels", "cuda13-wheels"):
        Path(fetched).mkdir()
    machine = {"FAKE_CUDA": cuda, "FAKE_DEVICES": len(cards)}
    done = run(FETCH, ".", FAKE_CAPABILITY=cards[0], FAKE_OTHER_CAPABILITY=cards[-1], **machine, **toolkit(installed))
    assert reason in done.stderr and "Downloading" not in done.stderr
    assert done.stdout.startswith(f"{tmp_path}/cuda{major}-wheels/nvidia/") if major else done.stdout == ""


@pytest.mark.parametrize(
    ("variables", "reason"),
    [
        ({"FAKE_INIT_ERROR": 34}, "no NVIDIA driver"),
        ({"FAKE_INIT_ERROR": 803}, "reboot"),
        ({"FAKE_DEVICES": 0}, "no card"),
        ({"CUDA_WHEELS": "none"}, "CUDA_WHEELS is none"),
    ],
)
def test_nothing_is_fetched_for_a_gpu_that_cannot_be_used(variables, reason):
    done = run(FETCH, "wheels", **variables, **toolkit(None))
    assert reason in done.stderr and done.stdout == "" and not Path("wheels").exists()


def test_a_download_says_its_size_first_and_a_failed_one_leaves_nothing(tmp_path):
    assert "must be one of 13, 12, none" in run(FETCH, "wheels", CUDA_WHEELS="13.0", status=1).stderr
    variables = {"CUDA_WHEELS": 13, "FAKE_INIT_ERROR": 34, "PIP_FIND_LINKS": tmp_path}
    log = run(FETCH, "wheels", **variables, status=1).stderr
    assert log.index(" GB") < log.index("cuda-toolkit") and "could not fetch" in log
    assert not list(Path("wheels").iterdir())
    with zipfile.ZipFile("cuda_toolkit-13.1-py3-none-any.whl", "w") as wheel:
        wheel.writestr(
            "cuda_toolkit-13.1.dist-info/METADATA", "Metadata-Version: 2.1\nName: cuda-toolkit\nVersion: 13.1"
        )
        wheel.writestr("cuda_toolkit-13.1.dist-info/WHEEL", "Wheel-Version: 1.0")
        wheel.writestr("cuda_toolkit-13.1.dist-info/RECORD", "")
        wheel.writestr("nvidia/cu13/include/cuda.h", "")
    assert Path(run(FETCH, "wheels", **variables).stdout.strip(), "include/cuda.h").exists()


@pytest.mark.parametrize(
    ("machine", "to_build", "to_run"),
    [
        ({"FAKE_CUDA": 13000}, ",<14", "x nvidia-cublas>=13,<14 nvidia-cusolver>=12,<13"),
        ({"FAKE_CUDA": 12040, "FAKE_CAPABILITY": 86}, ",<13", "x nvidia-cublas-cu12 nvidia-cusolver-cu12"),
        (
            {"FAKE_CUDA": 12080, "FAKE_CAPABILITY": 120},
            ",<13",
            "x nvidia-cublas-cu12>=12.8 nvidia-cusolver-cu12>=11.7.2",
        ),
        (
            {"FAKE_CUDA": 12040, "FAKE_CAPABILITY": 90},
            ",<13",
            "x nvidia-cublas-cu12>=12.4.5 nvidia-cusolver-cu12>=11.6.1",
        ),
        ({"FAKE_INIT_ERROR": 34}, None, "x"),
    ],
)
def test_pip_is_asked_for_the_drivers_wheels(machine, to_build, to_run):
    code = """import requirements_for_pip as plugin
print(*plugin.get_requires_for_dynamic_metadata({}))
print(*plugin.dynamic_metadata('dependencies', {'always': ['x']}))"""
    done = run(sys.executable, "-c", code, PYTHONPATH=SOURCE / "packaging", **machine, **toolkit(None))
    building, running = done.stdout.splitlines()
    assert running == to_run and (building.endswith(to_build) if to_build else building == "")


@pytest.mark.parametrize(("cuda", "wheel"), [(13, "nvidia/cu13/lib"), (12, "nvidia/cublas/lib")])
def test_our_cublas_comes_before_the_environments_and_that_before_the_systems(monkeypatch, cuda, wheel):
    monkeypatch.delenv("LIFTBLAS_DEVICE_MODULE")
    Path("conda/conda-meta").mkdir(parents=True)
    site = Path("conda/lib/python3.12/site-packages")
    ours = site / "liftblas/lib"
    folders = ours / "nvidia", site / wheel, site / "torch/lib", Path("conda/lib"), Path("driver")
    copies = [(folder / f"libcublas.so.{cuda}").resolve() for folder in folders]
    for copy in copies:
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy("driver/libcuda.so.1", copy)
    shutil.copy(BUILD / "tests/libsimulated-device.so", ours / f"libliftblas-cuda{cuda}.so")
    for name in ("libliftblas-guest.so.1", "libliftblas-core.so.2", "liftblas-server"):
        shutil.copy(BUILD / "lib" / name, ours)
    code = f"import ctypes; assert ctypes.CDLL('{ours}/libliftblas-guest.so.1').liftblas_start_gpu() == 1"
    for number, copy in enumerate(copies):
        run(sys.executable, "-c", code, LD_DEBUG="files", LD_DEBUG_OUTPUT=Path(f"loads{number}").resolve())
        loads = "".join(log.read_text() for log in Path().glob(f"loads{number}.*"))
        assert re.findall(r"calling init: (.*libcublas.*)", loads) == [str(copy)]
        copy.unlink()
