"""An installed copy whose prefix has been moved: using it, linking to it and making it the system's BLAS and LAPACK."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import BUILD, SOURCE, SYSTEM, run

CLIENTS = SOURCE / "tests/clients"
TRIPLET = "x86_64-linux-gnu"
# Each width's Netlib and OpenBLAS, and Netlib's files for building.
OFFERS = {
    "libblas.so.3": {"blas": 10, "openblas-pthread": 100},
    "liblapack.so.3": {"lapack": 10, "openblas-pthread": 100},
    "libblas64.so.3": {"blas64": 10, "openblas64-pthread": 100},
    "liblapack64.so.3": {"lapack64": 10, "openblas64-pthread": 100},
    "libblas.so": {"blas": 10},
    "liblapack.so": {"lapack": 10},
}


@pytest.fixture
def prefix(tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    (tmp_path / "root/opt").mkdir(parents=True)
    return (tmp_path / "first").rename(tmp_path / "root/opt/moved")


def folder_in(prefix):
    return next(prefix.glob("**/libblas.so.3")).parent


def reaches_liftblas(*command, **variables):
    return "route=gpu" in run(*command, LIFTBLAS_GPU="always", LIFTBLAS_LOG="calls", **variables).stderr


def solves_on_gpu(*command, **variables):
    log = run(*command, LIFTBLAS_GPU="always", LIFTBLAS_LOG="calls", **variables).stderr
    return "dgesv n=2 nrhs=1 route=gpu" in log


def test_installing_switches_nothing_and_the_library_path_does(prefix):
    octave = ["octave-cli", "--norc", "--no-history", CLIENTS / "products.m"]
    assert not list(folder_in(prefix).parent.glob("lib*.so*"))
    assert reaches_liftblas(*octave, LD_LIBRARY_PATH=folder_in(prefix))
    tool = prefix.rename(prefix.with_name("a b")) / "bin/liftblas"
    assert reaches_liftblas(tool, "run", *octave)
    assert "liftblas/libblas.so.3" not in run(tool, "run", "ldd", shutil.which("octave-cli")).stdout


def test_run_refuses_a_folder_that_the_loader_would_split(prefix):
    assert "colon" in run(prefix.rename(prefix.with_name("a:b")) / "bin/liftblas", "run", "true", status=1).stderr


def build_product(library, folder):
    """Returns a program that names no folder to look in."""
    width = ["-DCBLAS_INT=int64_t"] if "64" in library else []
    run("gcc", *width, f"-I{SOURCE}/include", CLIENTS / "product.c", folder / library, "-o", "product")
    return "./product"


@pytest.mark.parametrize("library", ["libblas.so.3", "libblas64.so.3"])
def test_a_link_made_by_hand_works_where_a_staged_install_ends_up(tmp_path, library):
    final = tmp_path / "a prefix"
    run("cmake", "--install", BUILD, "--prefix", final, DESTDIR=tmp_path / "stage")
    Path(f"{tmp_path}/stage{final}").rename(final)
    Path("links").mkdir()
    Path("links", library).symlink_to(folder_in(final) / library)
    program = build_product(library, Path("links"))
    assert f"{folder_in(final)}/libliftblas-core" in run("ldd", program, LD_LIBRARY_PATH=tmp_path / "links").stdout
    assert reaches_liftblas(program, LD_LIBRARY_PATH=tmp_path / "links")


def test_a_link_to_lapack_alone_works_over_the_systems_blas(tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "prefix")
    Path("liblapack.so.3").symlink_to(folder_in(tmp_path / "prefix") / "liblapack.so.3")
    Path("libblas.so.3").symlink_to(SYSTEM / "blas/libblas.so.3")
    run("gfortran", CLIENTS / "solve.f90", "liblapack.so.3")
    assert solves_on_gpu("./a.out", LD_LIBRARY_PATH=tmp_path)


@pytest.mark.parametrize("package", ["liftblas", "liftblas64"])
def test_pkg_config(prefix, package):
    flags = run("pkg-config", "--cflags", "--libs", package, PKG_CONFIG_PATH=folder_in(prefix).parent / "pkgconfig")
    wide = ["-fdefault-integer-8"] if package == "liftblas64" else []
    strict = ["-Wall", "-Wextra", "-pedantic", "-Werror", CLIENTS / "product.c"]
    for compiler in (
        ["gcc", "-std=c99", *strict],
        ["g++", "-xc++", *strict],
        ["gfortran", *wide, CLIENTS / "product.f90"],
    ):
        run(*compiler, *flags.stdout.split(), "-o", "product")
        assert reaches_liftblas("./product")


@pytest.mark.parametrize(
    ("find", "target"),
    [
        ("find_package(liftblas 0.1 REQUIRED)", "liftblas::blas"),
        ("set(BLA_PREFER_PKGCONFIG ON)\nset(BLA_PKGCONFIG_BLAS liftblas)\nfind_package(BLAS REQUIRED)", "BLAS::BLAS"),
        ("set(BLA_VENDOR Generic)\nset(CMAKE_LIBRARY_PATH ${FOLDER})\nfind_package(BLAS REQUIRED)", "BLAS::BLAS"),
    ],
)
def test_cmake(prefix, find, target):
    folder = folder_in(prefix)
    includes = "" if "::blas" in target else f"include_directories({folder}/include {prefix}/include)"
    Path("CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.25)\nproject(user C Fortran)\n{find}\n{includes}\nlink_libraries({target})\n"
        f"add_executable(in-c {CLIENTS}/product.c)\nadd_executable(in-fortran {CLIENTS}/product.f90)\n"
    )
    run("cmake", "-B", "out", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}", f"-DFOLDER={folder}")
    run("cmake", "--build", "out")
    assert reaches_liftblas("out/in-c") and reaches_liftblas("out/in-fortran")


def test_pkg_config_for_lapack_and_lapacke(prefix):
    def flags(package):
        path = folder_in(prefix).parent / "pkgconfig"
        return run("pkg-config", "--cflags", "--libs", package, PKG_CONFIG_PATH=path).stdout.split()

    for command in (
        ["gfortran", CLIENTS / "solve.f90", *flags("liftblas-lapack")],
        ["gfortran", CLIENTS / "solve.f90", *flags("liftblas"), "-llapack"],
        ["gfortran", "-fdefault-integer-8", CLIENTS / "solve.f90", *flags("liftblas-lapack64")],
        ["gcc", "-Wl,--as-needed", CLIENTS / "solve.c", "-llapacke", *flags("liftblas-lapack")],
    ):
        run(*command)
        assert solves_on_gpu("./a.out"), command


@pytest.mark.parametrize(
    ("find", "target"),
    [
        ("find_package(liftblas 0.2 REQUIRED)", "liftblas::lapack"),
        ("find_package(liftblas REQUIRED)\nadd_compile_options(-fdefault-integer-8)", "liftblas::lapack64"),
        (
            "set(BLA_PREFER_PKGCONFIG ON)\nset(BLA_PKGCONFIG_BLAS liftblas)\n"
            "set(BLA_PKGCONFIG_LAPACK liftblas-lapack)\nfind_package(LAPACK REQUIRED)",
            "LAPACK::LAPACK",
        ),
        ("set(BLA_VENDOR Generic)\nset(CMAKE_LIBRARY_PATH ${FOLDER})\nfind_package(LAPACK REQUIRED)", "LAPACK::LAPACK"),
    ],
)
def test_cmake_for_lapack(prefix, find, target):
    Path("CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.25)\nproject(user Fortran)\n{find}\nlink_libraries({target})\n"
        f"add_executable(solve {CLIENTS}/solve.f90)\nadd_executable(product {CLIENTS}/product.f90)\n"
    )
    run("cmake", "-B", "out", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}", f"-DFOLDER={folder_in(prefix)}")
    run("cmake", "--build", "out")
    assert solves_on_gpu("out/solve") and reaches_liftblas("out/product")


def test_cblas_h_declares_every_cblas_export():
    header = (SOURCE / "include/cblas.h").read_text()
    names = (SOURCE / "fallback/symbols.txt").read_text().split("\n")
    assert [name for name in names if name.startswith("cblas_") and f"{name}(" not in header] == []


class System:
    """A root folder of the test's own, with OpenBLAS and Netlib as alternatives."""

    def __init__(self, prefix, monkeypatch):
        self.root = prefix.parents[1]
        self.tool = prefix / "bin/liftblas"
        self.folder = folder_in(prefix)
        self.script = self.folder / "alternatives"
        monkeypatch.setenv("DPKG_ROOT", str(self.root))
        for folder in ("etc/alternatives", "var/lib/dpkg/alternatives", "var/log"):
            (self.root / folder).mkdir(parents=True)
        for folder in (SYSTEM / "pkgconfig", f"/usr/include/{TRIPLET}"):
            self.inside(folder).mkdir(parents=True)
        for library, offers in OFFERS.items():
            for name, priority in offers.items():
                file = SYSTEM / name / library
                self.inside(file.parent).mkdir(exist_ok=True)
                self.inside(file).touch()
                run("update-alternatives", "--install", SYSTEM / library, f"{library}-{TRIPLET}", file, priority)

    def inside(self, path):
        return Path(f"{self.root}{path}")

    def choose(self, library, name):
        run("update-alternatives", "--set", f"{library}-{TRIPLET}", SYSTEM / name / library)

    def selection(self, library):
        report = run("update-alternatives", "--query", f"{library}-{TRIPLET}").stdout
        fields = dict(line.split(": ") for line in report.splitlines() if ": " in line)
        return f"{Path(fields['Value']).parent.name} {fields['Status']}"

    def selections(self):
        return self.selection("libblas.so.3"), self.selection("liblapack.so.3")

    def links(self):
        """The alternatives' links are absolute within the root. These are the same ones, as seen from outside it."""
        links = Path("links").resolve()
        links.mkdir()
        for link in [*self.inside(SYSTEM).iterdir(), *self.inside(SYSTEM / "pkgconfig").iterdir()]:
            if link.is_symlink():
                (links / link.name).symlink_to(self.inside(self.inside(link.readlink()).readlink()))
        return links

    def install_first_release(self, priority, earlier_choice=None):
        """Leaves what liftblas 0.1.0 did. It had no LAPACK, and its priority was 5 while it was disabled."""
        group, file = f"libblas.so.3-{TRIPLET}", Path("/", self.folder.relative_to(self.root), "libblas.so.3")
        state = self.inside("/var/lib/liftblas-alternatives")
        state.mkdir()
        run("update-alternatives", "--install", SYSTEM / "libblas.so.3", group, file, priority)
        if priority == 5:
            (state / "disabled").touch()
        if earlier_choice:
            (state / "libblas.so.3").write_text(f"{SYSTEM}/{earlier_choice}/libblas.so.3\n")
            run("update-alternatives", "--set", group, file)


@pytest.fixture
def system(prefix, monkeypatch):
    return System(prefix, monkeypatch)


def test_programs_build_and_run_through_the_alternatives_links_of_a_moved_prefix(system):
    before = {library: system.selection(library) for library in OFFERS}
    changes = json.loads(run(system.tool, "enable", "--json").stdout)["changes"]
    assert {change["library"] for change in changes} == set(OFFERS)
    assert {system.selection(library) for library in OFFERS} == {"liftblas auto"}
    links = system.links()
    assert reaches_liftblas(build_product("libblas.so.3", system.folder), LD_LIBRARY_PATH=links)
    flags = run("pkg-config", "--libs", "lapack", PKG_CONFIG_LIBDIR=links).stdout.split()
    run("gfortran", CLIENTS / "solve.f90", f"-L{links}", *flags)
    assert solves_on_gpu("./a.out", LD_LIBRARY_PATH=links)
    run(system.tool, "disable")
    assert {library: system.selection(library) for library in OFFERS} == before
    assert not list(system.inside(SYSTEM).glob("liftblas*"))


def test_the_automatic_choice_is_taken_over_and_given_back(system):
    for command, expected in (
        ([system.script, "register", "libblas.so.3"], "liftblas auto"),
        ([system.tool, "disable"], "openblas-pthread auto"),
        ([system.script, "register", "libblas.so.3"], "openblas-pthread auto"),  # an upgrade
        ([system.tool, "enable"], "liftblas auto"),
        ([system.script, "unregister", "libblas.so.3"], "openblas-pthread auto"),
    ):
        run(*command)
        assert system.selections() == (expected, expected)
    assert "liftblas/" not in run("update-alternatives", "--list", f"liblapack.so.3-{TRIPLET}").stdout


@pytest.mark.parametrize("undo", ["disable", "unregister"])
def test_a_manual_choice_yields_only_to_enable_and_comes_back(system, undo):
    system.choose("libblas.so.3", "blas")
    system.choose("liblapack.so.3", "lapack")
    run(system.script, "register", "libblas.so.3")
    assert system.selections() == ("blas manual", "lapack manual")
    report = json.loads(run(system.tool, "enable", "--json").stdout)
    assert report["changes"][0]["before"]["file"] == f"{SYSTEM}/blas/libblas.so.3"
    assert "CPU BLAS will now be" in report["note"] and f"cpu_lapack = {SYSTEM}/lapack/" in report["note"]
    assert "Nothing changed" in run(system.tool, "enable").stdout
    run(system.script, "register", "libblas.so.3")
    assert system.selections() == ("liftblas manual", "liftblas manual")
    run(system.script, undo, "libblas.so.3")
    assert system.selections() == ("blas manual", "lapack manual")


def test_lapack_stays_behind_where_another_blas_was_chosen(system):
    system.choose("libblas.so.3", "blas")
    run(system.script, "register", "libblas.so.3")
    assert system.selections() == ("blas manual", "openblas-pthread auto")
    run(system.tool, "enable")
    assert system.selections() == ("liftblas manual", "liftblas auto")


@pytest.mark.parametrize(
    ("priority", "blas", "lapack", "upgraded", "disabled"),
    [
        (110, None, None, ("liftblas auto", "liftblas auto"), ("openblas-pthread auto", "openblas-pthread auto")),
        (110, "blas", None, ("liftblas manual", "liftblas auto"), ("blas manual", "openblas-pthread auto")),
        (110, "blas", "lapack", ("liftblas manual", "liftblas manual"), ("blas manual", "lapack manual")),
        (110, None, "lapack", ("liftblas auto", "lapack manual"), ("openblas-pthread auto", "lapack manual")),
        (5, None, None, ("openblas-pthread auto",) * 2, ("openblas-pthread auto",) * 2),
    ],
)
def test_an_upgrade_from_the_first_release(system, priority, blas, lapack, upgraded, disabled):
    system.install_first_release(priority, blas)
    if lapack:
        system.choose("liblapack.so.3", lapack)
    run(system.script, "register", "libblas.so.3")
    assert system.selections() == upgraded
    run(system.tool, "disable")
    assert system.selections() == disabled


def test_a_lapack_chosen_after_enabling_outlasts_an_upgrade(system):
    system.choose("libblas.so.3", "blas")
    run(system.tool, "enable")
    system.choose("liblapack.so.3", "lapack")
    run(system.script, "register", "libblas.so.3")
    assert system.selections() == ("liftblas manual", "lapack manual")


def test_a_system_without_lapack_gets_none(system):
    run("update-alternatives", "--remove-all", f"liblapack.so.3-{TRIPLET}")
    run(system.tool, "enable")
    assert system.selection("libblas.so.3") == "liftblas auto"
    assert not system.inside(SYSTEM / "liblapack.so.3").is_symlink()


def test_a_copy_that_others_cannot_read_or_whose_lapack_is_broken_is_not_enabled(system):
    (system.root / "opt").chmod(0o700)
    assert "other users cannot enter /opt" in run(system.tool, "enable", status=1).stderr
    (system.root / "opt").chmod(0o755)
    (system.folder / "liblapack.so.3").write_text("")
    assert "its LAPACK cannot be loaded" in run(system.tool, "enable", status=1).stderr
    assert system.selections() == ("openblas-pthread auto", "openblas-pthread auto")
