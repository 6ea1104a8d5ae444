"""What worked with the first release works with this build. scripts/test-compatibility runs this."""

import json
import re
from pathlib import Path

import pytest
from conftest import BUILD, SOURCE, run
from earlier_release import build_earlier_release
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


class Release:
    def __init__(self, build):
        self.lib = build.resolve() / "lib"
        self.tool = build / "bin/liftblas"
        self.device = build / "tests/libsimulated-device.so"

    def run(self, *command, **options):
        variables = {"LD_LIBRARY_PATH": self.lib, "LIFTBLAS_DEVICE_MODULE": self.device, "LIFTBLAS_SIM_DELAY": -1}
        return run(*command, **variables | options)

    def json(self, *arguments, **options):
        done = self.run(self.tool, "--json", *arguments, **options)
        # Under run, standard output is the program's.
        return json.loads(done.stderr if arguments[0] == "run" else done.stdout)


TODAY = Release(BUILD)


@pytest.fixture(scope="module")
def source():
    return build_earlier_release()


@pytest.fixture(scope="module")
def earlier(source):
    return Release(source / "build")


@pytest.fixture(scope="module")
def programs(source, earlier, tmp_path_factory):
    """By the library that each is linked to."""
    folder = tmp_path_factory.mktemp("programs")
    for library, integer in (("blas", "int"), ("blas64", "long")):
        files = [SOURCE / "tests/clients/earlier_program.c", f"-I{source}/include", f"-L{earlier.lib}", f"-l{library}"]
        run("gcc", f"-DCBLAS_INT={integer}", *files, "-Wl,-z,now", "-o", folder / library)
    return folder


def exports(library):
    """Names and kinds, and the sizes of data, of which a program may hold a copy."""
    rows = map(str.split, run("nm", "-D", "--defined-only", "--format=posix", library).stdout.splitlines())
    return {(row[0], "code" if row[1] in "TWi" else row[3]) for row in rows}


def shape(value, path=""):
    """Each key's path, and the type of its value unless that is null."""
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else (("[]", item) for item in value)
        return {path, f"{path}: {type(value).__name__}"}.union(*(shape(item, f"{path}/{key}") for key, item in items))
    return {path} if value is None else {path, f"{path}: {type(value).__name__}"}


def lost_keys(old, new):
    # It is null where the GPU happened to lose.
    return {entry for entry in shape(old) - shape(new) if "break_even:" not in entry}


@pytest.mark.parametrize("library", ["libblas.so.3", "libblas64.so.3"])
def test_each_export_is_still_there(earlier, library):
    old = exports(earlier.lib / library)
    assert ("dgemm_", "code") in old and old - exports(TODAY.lib / library) == set()


def test_the_guest_has_taken_over_each_name_of_the_front_for_wheels(earlier):
    names = {name for name, _ in exports(earlier.lib / "libliftblas-wheels.so.1")}
    api = {name for name in names if name.startswith("liftblas_")}
    assert api and api <= {name for name, _ in exports(TODAY.lib / "libliftblas-guest.so.1")}
    routines = sorted(names - api)
    marks = ["ddot_64_", "scipy_ddot_", "scipy_ddot_64_"]
    Path("wheel.c").write_text("".join(f"void {name}(void) {{}}\n" for name in routines + marks))
    Path("caller.c").write_text(
        "#include <dlfcn.h>\n#include <stdio.h>\n"
        + "".join(f"void {name}(void);\n" for name in routines)
        + "int main(void) {\n"
        + "".join(f'if (dlsym(0, "{name}") != {name}) puts("{name}");\n' for name in routines)
        + "}"
    )
    run("gcc", "-shared", "-fPIC", "wheel.c", "-o", "wheel.so")
    run("gcc", "-fPIC", "caller.c", "./wheel.so", "-o", "caller")
    assert run("./caller").stdout == "" and run(TODAY.tool, "run", "./caller").stdout.split() == routines != []


@pytest.mark.parametrize("library", ["blas", "blas64"])
def test_a_program_that_was_linked_to_it_runs(earlier, programs, library):
    for release in (earlier, TODAY):
        assert f"liftblas {release.run(programs / library).stdout}" == run(release.tool, "--version").stdout


@pytest.mark.parametrize("place", ["config/liftblas/liftblas.conf", "config/liftblas.conf"])
def test_its_settings_files_mean_the_same(earlier, programs, place, monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    Path("config/liftblas").mkdir(parents=True)
    Path(place).write_text(SETTINGS)

    def examined_by(release):
        Path("device.so").unlink(missing_ok=True)
        Path("device.so").symlink_to(release.device.resolve())
        return release.json("doctor", programs / "blas", LIFTBLAS_DEVICE_MODULE="")

    old, new = examined_by(earlier), examined_by(TODAY)
    assert all(place in setting["source"] for setting in old["settings"].values())
    assert old["settings"].items() <= new["settings"].items() and new["cpu_blas"] == old["cpu_blas"]

    Path("liftblas.log").unlink(missing_ok=True)
    assert TODAY.json("explain", "dgemm", 2, LIFTBLAS_DEVICE_MODULE="")["reason"] == "always"
    multiply = "import numpy as n; n.ones((9, 8)) @ n.ones((8, 7))"
    assert TODAY.run("/usr/bin/python3", "-c", multiply, LIFTBLAS_DEVICE_MODULE="").stderr == ""
    assert re.search("dgemm m=7 n=9 k=8 .*route=gpu", Path("liftblas.log").read_text())


def test_each_word_that_a_setting_took_is_still_taken(source, programs):
    table = (source / "docs/settings.md").read_text()
    rows = dict(re.findall(r"^\| `(\w+)` \| ((?:\w+, )*\w+ or \w+) \|", table, re.MULTILINE))
    assert len(rows) == 5
    for name, words in rows.items():
        for word in re.split(", | or ", words):
            report = TODAY.json("doctor", programs / "blas", status=None, **{name: word})
            assert report["settings"][name] == {"value": word, "source": "environment"}


def test_its_profile_is_used_and_tune_keeps_its_keys(earlier, programs):
    def estimate(release):
        return release.json("explain", "dgemm", 3000)["cpu_seconds"]

    untuned = estimate(TODAY)
    old = earlier.json("tune", "--device", 0)
    report = TODAY.json("doctor", programs / "blas")
    assert report["profile"] == old["profile"] and estimate(TODAY) != untuned
    # However today's model uses the rates, a processor that is slower in all of them takes longer by as much.
    profile, tuned = Path(old["profile"]), estimate(TODAY)
    profile.write_text(re.sub(r"(core_\w+ = )(.*)", lambda m: f"{m[1]}{float(m[2]) / 4:.3f}", profile.read_text()))
    assert estimate(TODAY) == pytest.approx(4 * tuned, rel=0.1)
    assert lost_keys(old, TODAY.json("tune", "--device", 0)) == set()


@pytest.mark.parametrize(("command", "status"), COMMANDS)
def test_each_json_key_is_still_there(earlier, programs, command, status):
    arguments = [programs / "blas" if word == "PROGRAM" else word for word in command.split()]
    # A bad value gives the plain doctor a problem to show.
    variables = {"LIFTBLAS_MATH": "fast"} if command == "doctor" else {}
    old, new = (release.json(*arguments, status=status, **variables) for release in (earlier, TODAY))
    assert old and lost_keys(old, new) == set()


def test_each_json_key_is_still_there_without_a_gpu(earlier):
    for command in ("doctor", "explain dgemm 4000", "bench --routine dgemm --size 32 --runs 1", "stress", "tune"):
        old, new = (
            release.json(*command.split(), status=None, LIFTBLAS_DEVICE_MODULE="/none") for release in (earlier, TODAY)
        )
        assert old and lost_keys(old, new) == set(), command


def test_enable_and_disable_keep_their_json_keys(source, tmp_path, monkeypatch):
    reports = []
    for name, build in (("earlier", source / "build"), ("today", BUILD)):
        prefix = tmp_path / name / "opt/liftblas"
        run("cmake", "--install", build, "--prefix", prefix)
        system = System(prefix, monkeypatch)
        system.choose("libblas.so.3", "blas")
        reports.append({verb: json.loads(run(system.tool, verb, "--json").stdout) for verb in ("enable", "disable")})
    assert reports[0]["enable"]["changes"] and lost_keys(*reports) == set()


def test_each_command_and_flag_is_still_there(earlier):
    def words(release, *command):
        text = run(release.tool, *command, "--help").stdout
        return set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", text)) | set(re.findall(r"^  ([a-z]+) ", text, re.MULTILINE))

    commands = {word for word in words(earlier) if word[0] != "-"}
    assert len(commands) == 8
    for command in [[], *([name] for name in commands)]:
        assert words(earlier, *command) - words(TODAY, *command) == set(), command
