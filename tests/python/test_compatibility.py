"""What worked with a release works with this build."""

import json
import re
from pathlib import Path

import pytest
from conftest import BUILD, SOURCE, TOOL, run
from released import expect_released, keys_of
from test_install import System

SETTINGS = """\ufeff# LIFTBLAS_ may be left out\r
gpu = Always\r
export LIFTBLAS_DEVICE_MEMORY="1 GB"  # a comment\r
cpu_blas = netlib
devices = all
math = 'tf32'
verify = quick
deny_drivers = 550,555.42
log = calls
log_file = ~/liftblas.log
trace = on
device_module = ~/device.so
"""
# As release 0.1 wrote it.
PROFILE = """# Written by liftblas tune.
format = 1
processor = {processor}
cpu_blas = OpenBLAS
card = Simulated device
core_gflops = {rate}
core_gb_per_s = {rate}
copy_thread_gb_per_s = 5.125
link_gb_per_s = 24.000
card_single_gflops = 40000.000
card_double_gflops = 20000.000
end
"""
WORDS = {
    "LIFTBLAS_GPU": "auto eager always off",
    "LIFTBLAS_MATH": "strict tf32 emulated",
    "LIFTBLAS_VERIFY": "off quick full",
    "LIFTBLAS_LOG": "off summary calls",
    "LIFTBLAS_TRACE": "on off",
}
# Commands and their exit statuses. PROGRAM is linked to libblas.so.3.
COMMANDS = [
    ("doctor", 1),
    ("doctor PROGRAM", 0),
    ("doctor no-such-program", 2),
    ("run --summary PROGRAM", 0),
    ("run --summary -- true", 0),
    ("explain dgemm 4000 3000 2000 --options TN --beta 1", 0),
    ("explain ztrsm 30", 0),
    ("bench --routine gemm,zherk --type s,d --size 32,64 --runs 1 --device 0", 0),
    ("stress --seconds 0 --memory 0.1% --size 64 --device all", 0),
]


def lifted(*command, **options):
    return run(*command, **{"LD_LIBRARY_PATH": BUILD / "lib", "LIFTBLAS_SIM_DELAY": -1} | options)


def answer(*arguments, **options):
    done = lifted(TOOL, "--json", *arguments, **options)
    # Under run, standard output is the program's.
    return json.loads(done.stderr if arguments[0] == "run" else done.stdout)


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """By the library that each is linked to."""
    folder = tmp_path_factory.mktemp("programs")
    for library, integer in (("blas", "int"), ("blas64", "long")):
        files = [SOURCE / "tests/clients/released_api.c", f"-I{SOURCE}/include", f"-L{BUILD}/lib", f"-l{library}"]
        run("gcc", f"-DCBLAS_INT={integer}", *files, "-Wl,-z,now", "-o", folder / library)
    return folder


@pytest.mark.parametrize("library", ["libblas.so.3", "libblas64.so.3", "libliftblas-guest.so.1"])
def test_each_export_is_still_there(library):
    """With the sizes of data, of which a program may hold a copy."""
    rows = map(
        str.split, run("nm", "-D", "--defined-only", "--format=posix", BUILD / "lib" / library).stdout.splitlines()
    )
    expect_released(library, {row[0] if row[1] in "TWi" else f"{row[0]}:{row[3]}" for row in rows})


def test_each_name_of_lapack_is_still_offered():
    """A build exports those of them that its CPU LAPACK has."""
    lines = (SOURCE / "fallback/lapack_symbols.txt").read_text().splitlines()
    expect_released("lapack_symbols.txt", {line for line in lines if re.match("[a-z_]", line)})


@pytest.mark.parametrize("library", ["blas", "blas64"])
def test_a_program_of_the_released_api_runs(programs, library):
    assert f"liftblas {lifted(programs / library).stdout}" == run(TOOL, "--version").stdout


@pytest.mark.parametrize("place", ["config/liftblas/liftblas.conf", "config/liftblas.conf"])
def test_a_stored_settings_file_means_the_same(programs, place, monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    monkeypatch.delenv("LIFTBLAS_DEVICE_MODULE")
    Path("config/liftblas").mkdir(parents=True)
    Path(place).write_text(SETTINGS)
    Path("device.so").symlink_to((BUILD / "tests/libsimulated-device.so").resolve())
    settings = answer("doctor", programs / "blas")["settings"]
    settings = {name: setting for name, setting in settings.items() if place in setting["source"]}
    values = {
        f"{name}={setting['value']}".replace(str(Path.cwd()), "~").replace(" ", "_")
        for name, setting in settings.items()
    }
    expect_released("settings", values)

    Path("liftblas.log").unlink(missing_ok=True)
    assert answer("explain", "dgemm", 2)["reason"] == "always"
    assert lifted("/usr/bin/python3", "-c", "import numpy as n; n.ones((9, 8)) @ n.ones((8, 7))").stderr == ""
    assert re.search("dgemm m=7 n=9 k=8 .*route=gpu", Path("liftblas.log").read_text())


def test_each_word_that_a_setting_took_is_still_taken(programs):
    for name, words in WORDS.items():
        for word in words.split():
            report = answer("doctor", programs / "blas", status=None, **{name: word})
            assert report["settings"][name] == {"value": word, "source": "environment"}


def test_a_stored_profile_is_used(programs):
    Path("brand.c").write_text(
        "#include <cpuid.h>\n#include <stdio.h>\nunsigned w[13]; int main(void) { for (int i = 0; i < 12; i += 4)"
        " __get_cpuid(0x80000002 + i / 4, w + i, w + i + 1, w + i + 2, w + i + 3); puts((char*)w); }"
    )
    run("gcc", "brand.c", "-o", "brand")
    processor = run("./brand").stdout.strip()
    profile = Path("config/liftblas/profile").resolve()
    profile.parent.mkdir(parents=True)
    estimates = []
    for rate in ("40.000", "10.000"):
        profile.write_text(PROFILE.format(processor=processor, rate=rate))
        assert answer("doctor", programs / "blas")["profile"] == str(profile)
        estimates.append(answer("explain", "dgemm", 3000)["cpu_seconds"])
    # However today's model uses the rates, a processor that is slower in all of them takes longer by as much.
    assert estimates[1] == pytest.approx(4 * estimates[0], rel=0.1)


@pytest.mark.parametrize(("command", "status"), COMMANDS)
def test_each_json_key_is_still_there(programs, command, status):
    arguments = [programs / "blas" if word == "PROGRAM" else word for word in command.split()]
    # A bad value gives the plain doctor a problem to show.
    variables = {"LIFTBLAS_MATH": "fast"} if command == "doctor" else {}
    expect_released(command, keys_of(answer(*arguments, status=status, **variables)))


def test_each_json_key_is_still_there_without_a_gpu():
    for command in ("doctor", "explain dgemm 4000", "bench --routine dgemm --size 32 --runs 1", "stress", "tune"):
        expect_released(
            f"{command}, without a GPU", keys_of(answer(*command.split(), status=None, LIFTBLAS_DEVICE_MODULE="/none"))
        )


def test_enable_and_disable_keep_their_json_keys(tmp_path, monkeypatch):
    prefix = tmp_path / "opt/liftblas"
    run("cmake", "--install", BUILD, "--prefix", prefix)
    system = System(prefix, monkeypatch)
    system.choose("libblas.so.3", "blas")
    for verb in ("enable", "disable"):
        expect_released(verb, keys_of(json.loads(run(system.tool, verb, "--json").stdout)))


@pytest.mark.parametrize("command", ["", "doctor", "run", "explain", "bench", "stress", "tune", "enable", "disable"])
def test_each_command_and_flag_is_still_there(command):
    text = run(TOOL, *command.split(), "--help").stdout
    expect_released(
        f"{command} --help".strip(),
        re.findall(r"(?<![\w-])--?[a-z][\w-]*", text) + re.findall(r"^  ([a-z]+) ", text, re.MULTILINE),
    )
