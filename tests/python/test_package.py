"""The Python package, built as a wheel and installed beside this Python's NumPy."""

import json
import re
import sys
import sysconfig
from pathlib import Path

import pytest
from conftest import BUILD, SOURCE, TOOL, run

ALWAYS = {"LIFTBLAS_GPU": "always", "LIFTBLAS_LOG": "calls"}


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a package")
    # tests/slow/driver-only compiles it all, and with NVIDIA's wheels.
    reuse = {"CMAKE_CXX_COMPILER_LAUNCHER": SOURCE / "tests/python/reuse-object", "LIFTBLAS_TEST_BUILD": BUILD}
    kernels = f"--config-settings=cmake.define.LIFTBLAS_TEST_KERNEL_IMAGES={BUILD}/generated/kernel_images.cc"
    run(sys.executable, "-m", "pip", "wheel", "-qw", folder, kernels, SOURCE, CUDA_WHEELS="none", **reuse, timeout=900)
    run(sys.executable, "-m", "venv", "--without-pip", folder / "a venv")
    python = folder / "a venv/bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "-q", *folder.glob("*.whl"))
    (next(folder.glob("*/lib/*/site-packages")) / "outer.pth").write_text(sysconfig.get_path("purelib"))
    return python


def test_the_readmes_example_runs(python):
    example = re.search(r"```python\n(.*?)```", (SOURCE / "README.md").read_text(), re.DOTALL)[1]
    done = run(python, "-c", re.sub(r"\b4000\b", "100", example), **ALWAYS)
    assert done.stderr.count("route=gpu") == done.stderr.count("route=cpu reason=off") == 2
    assert "BLAS and LAPACK on the GPU" in done.stdout


def test_all_of_it_suits_manylinux_2_28(python):
    package = next(python.parent.parent.glob("lib/*/site-packages/liftblas"))
    binaries = [file for file in package.rglob("*") if file.is_file() and file.read_bytes().startswith(b"\x7fELF")]
    assert {"liftblas", "liftblas-server"} <= {file.name for file in binaries}
    for file in binaries:
        needs = run("readelf", "-V", file).stdout
        assert max(map(int, re.findall(r"Name: GLIBC_2\.(\d+)", needs)), default=0) <= 28, file.name
        assert "GLIBCXX" not in needs, file.name


def test_it_shortens_the_spinning_of_openblas_unless_the_user_has_chosen(python):
    code = "import liftblas, os; os.system('printenv OPENBLAS_THREAD_TIMEOUT')"
    for given, expected in (("", "22\n"), ("28", "28\n")):
        assert run(python, "-c", code, OPENBLAS_THREAD_TIMEOUT=given).stdout == expected


@pytest.mark.parametrize("imports", ["liftblas, numpy, scipy.linalg", "numpy, scipy.linalg, liftblas"])
@pytest.mark.parametrize("launcher", ["none", "module", "tool"])
def test_each_product_arrives_once_whatever_the_order_of_imports(python, imports, launcher):
    code = f"""import os, {imports}
a, b = numpy.ones((9, 8)), numpy.ones((8, 7))
assert (a @ b == 8).all() and (scipy.linalg.blas.dgemm(2, a, b) == 16).all()
print(liftblas.status().active, liftblas.counters().gpu_calls, os.environ['LD_PRELOAD'].count('liftblas-guest'))
print(len({{line.split(None, 5)[5] for line in open('/proc/self/maps') if 'liftblas-guest' in line}}))"""
    command = {"none": [python], "module": [python, "-m", "liftblas"], "tool": [TOOL, "run", python]}[launcher]
    assert run(*command, "-c", code, **ALWAYS).stdout == "True 2 1\n1\n"


@pytest.mark.parametrize("imports", ["liftblas, numpy, scipy.linalg", "numpy, scipy.linalg, liftblas"])
def test_solves_arrive_whatever_the_order_of_imports(python, imports):
    code = f"""import {imports}
a = numpy.eye(9) + 1
assert numpy.allclose(numpy.linalg.solve(a, a.sum(1)), 1)
assert numpy.allclose(scipy.linalg.lu_solve(scipy.linalg.lu_factor(a), a.sum(1)), 1)"""
    log = run(python, "-c", code, **ALWAYS).stderr
    assert "dgesv n=9 nrhs=1 route=gpu" in log and "dgetrf m=9 n=9 route=gpu" in log


@pytest.mark.parametrize("pool", ["joblib", "fork", "spawn", "forkserver"])
def test_workers_that_never_import_it_are_reached(python, pool):
    Path("pool.py").write_text(f"""import joblib, multiprocessing, numpy as np
def total(n): return (np.ones((n, n)) @ np.full((n, n), 2.0)).sum()
if __name__ == '__main__':
    import liftblas
    if '{pool}' == 'joblib':
        totals = joblib.Parallel(2)(joblib.delayed(total)(n) for n in (50, 51))
    else:
        with multiprocessing.get_context('{pool}').Pool(2) as pool:
            totals = pool.map(total, (50, 51))
    assert totals == [2 * 50**3, 2 * 51**3] and liftblas.counters().gpu_calls == 0""")
    assert run(python, "pool.py", **ALWAYS).stderr.count("route=gpu") == 2


def test_children_keep_their_preloads_and_sanitizers(python):
    Path("main.c").write_text("int main(void) { return 0; }")
    run("gcc", "-fsanitize=address", "main.c")
    code = "import liftblas, os; assert os.system('setarch -R ./a.out && echo $LD_PRELOAD $ASAN_OPTIONS') == 0"
    done = run(python, "-c", code, LD_PRELOAD="libm.so.6", ASAN_OPTIONS="detect_leaks=0")
    assert done.stdout == "libm.so.6:libliftblas-guest.so.1 detect_leaks=0:verify_asan_link_order=0\n"


def test_gpu_off_nests_and_outlives_no_exception(python):
    code = """import contextlib, liftblas, numpy as np
def on_gpu():
    before = liftblas.counters().gpu_calls
    np.ones((9, 8)) @ np.ones((8, 7))
    return liftblas.counters().gpu_calls > before
with contextlib.suppress(ZeroDivisionError), liftblas.gpu_off():
    with liftblas.gpu_off():
        assert not on_gpu()
    assert not on_gpu()
    1 / 0
assert on_gpu() and liftblas.counters().device_bytes > 0
liftblas.release_gpu_memory()
assert liftblas.counters().device_bytes == 0"""
    run(python, "-c", code, **ALWAYS)
    assert "GPU ready" in run(python, "-m", "liftblas", "--status").stdout


@pytest.mark.parametrize("ending", [["-u", "-m", "liftblas"], ["-um", "liftblas"], ["-umliftblas"]])
def test_python_m_keeps_the_interpreters_options(python, ending):
    options = ["-O", "-s", "-W", "error", "-X", "utf8"]
    program = ["-c", "import sys; print(sys.flags, sys.warnoptions, sys.stdout.write_through, sys.argv)", "", "-m"]
    assert run(python, *options, *ending, *program).stdout == run(python, *options, "-u", *program).stdout


def test_a_child_on_musl_starts(python):
    Path("main.c").write_text("int main(void) { return 0; }")
    run("musl-gcc", "main.c")
    assert run(python, "-c", "import liftblas, os; assert os.system('./a.out') == 0").stderr == ""


def test_the_jupyter_kernel_starts_with_it(python):
    code = """import os
from jupyter_client.manager import KernelManager
manager = KernelManager(kernel_name='liftblas', transport='ipc', ip=os.path.abspath('kernel'))
manager.start_kernel(cwd='notebooks')
client = manager.client()
client.start_channels()
client.wait_for_ready(60)
client.execute_interactive('import numpy as n; n.ones((9, 8)) @ n.ones((8, 7));')
client.execute_interactive('import liftblas; print(liftblas.counters())')
manager.shutdown_kernel(now=True)
assert manager.kernel_spec.metadata['debugger']"""
    Path("notebooks").mkdir()
    Path("notebooks/struct.py").write_text("raise SystemExit(1)")
    assert "gpu_calls=1" in run(python, "-c", code, LIFTBLAS_GPU="always").stdout


def test_a_running_notebook_is_switched_on_and_reports_on_a_cell(python):
    code = r"""import json, os
from jupyter_client.manager import KernelManager
manager = KernelManager(kernel_name='python3', transport='ipc', ip=os.path.abspath('kernel'))
manager.start_kernel()
client = manager.client()
client.start_channels()
client.wait_for_ready(60)
def execute(cell):
    shown = []
    reply = client.execute_interactive(cell, output_hook=lambda message: shown.append(message['content']))
    return [reply['content']['status'], [content for content in shown if {'data', 'text', 'ename'} & set(content)]]
print(json.dumps([execute(cell) for cell in [
    "import numpy as np, sys; a = np.eye(200) + 1; a @ a; assert 'liftblas' not in sys.modules",
    "%load_ext liftblas",
    "%%liftblas --by-line --card 'RTX 4090'\nb = a @ a.copy()\nx = np.linalg.solve(b, a)\nx.shape",
    "x.shape",
    "%%liftblas\na @ b; 1 / 0",
    "%%liftblas --card Voodoo\nx = None",
    "x.shape"]]))
manager.shutdown_kernel(now=True)"""
    first, loaded, cell, after, failed, refused, last = json.loads(
        run(python, "-c", code, LIFTBLAS_GPU="always").stdout
    )
    assert first == loaded == ["ok", []]
    value, report = (output["data"] for output in cell[1])
    assert value["text/plain"] == after[1][0]["data"]["text/plain"] == last[1][0]["data"]["text/plain"] == "(200, 200)"
    assert re.search(r"cell:2 +dgesv +1 .* gpu +x = np.linalg.solve\(b, a\)", report["text/plain"])
    assert "<table>" in report["text/html"] and "estimate for one RTX 4090" in report["text/html"]
    assert failed[0] == "error" and "ZeroDivisionError" in str(failed) and "dgemm m=200" in str(failed)
    assert refused[0] == "error" and "the cards are" in str(refused)


def test_one_command_switches_an_environment_and_its_workers(python):
    product = "import numpy; numpy.ones((9, 8)) @ numpy.ones((8, 7))"
    code = f"import os, sys; os.environ.pop('LD_PRELOAD', 0); {product}; os.system(f'{{sys.argv[1]}}')"
    worker = f"'{python}' -c '{product}'"
    try:
        run(python, "-m", "liftblas", "--enable")
        assert run(python, "-c", code, worker, **ALWAYS).stderr.count("route=gpu") == 2
        assert "guest" not in run(python.with_name("liftblas"), "doctor", "true", "--json", status=1).stdout
        # pip leaves the switch behind when it removes the package.
        switch = next(python.parent.parent.glob("lib/*/site-packages/*liftblas.pth"))
        Path(switch.name).write_text(switch.read_text())
        assert run(python, "-S", "-c", "import site, sys; sys.path.pop(0); site.addsitedir('.')").stderr == ""
    finally:
        run(python, "-m", "liftblas", "--disable")
    assert run(python, "-c", code, worker, **ALWAYS).stderr == ""


def test_its_advice_needs_no_root_and_no_other_installation(python):
    command = python.with_name("liftblas")
    assert "sudo" not in run(command, "run", "--summary", "true").stderr
    assert "sudo" not in run(command, "doctor", "octave", status=1).stdout


def test_the_command_works_on_the_cpu_library_that_pip_brings(python):
    def report(*words):
        return run(python.with_name("liftblas"), *words, "--json").stdout

    doctor = json.loads(report("doctor"))
    assert doctor["problems"] == [] and doctor["solver"] == "passed"
    assert "/site-packages/" in doctor["cpu_blas"] and "/site-packages/" in doctor["cpu_lapack"]
    assert json.loads(report("explain", "dgemm", 8192))["route"] == "gpu"
    timings = report("bench", "--routine", "gemm,gesv,syevd", "--type", "d", "--size", 64, "--runs", 1)
    assert "dgesv" in timings and "dsyevd" in timings
    for program in ("bin/liftblas", "lib/liftblas-server"):
        (path,) = python.parents[1].glob(f"lib/*/site-packages/liftblas/{program}")
        assert " T " not in run("nm", "--dynamic", "--defined-only", path).stdout, "it would replace a library's own"
    assert json.loads(report("stress", "--seconds", 0.1, "--size", 64, "--memory", 0.1))["mismatches"] == 0
    for switch in ("enable", "disable"):
        done = run(python.with_name("liftblas"), switch, status=None, DPKG_ROOT=Path.cwd())
        assert done.returncode != 0 and "never the system's BLAS" in done.stderr


def test_the_command_runs_a_program_with_the_guest_and_nothing_else_changed(python):
    command = [python.with_name("liftblas"), "run"]
    product = "import numpy; numpy.ones((9, 8)) @ numpy.ones((8, 7))"
    assert "route=gpu" in run(*command, python, "-c", product, **ALWAYS).stderr
    assert (
        "liftblas" not in run(*command, "ldd", "/usr/bin/octave-cli").stdout.split("libblas.so.3 => ")[1].split("\n")[0]
    )
    ignored_signals = ["grep", "SigIgn", "/proc/self/status"]
    assert run(*command, *ignored_signals).stdout == run(*ignored_signals).stdout
