"""ScaLAPACK's own testers and Quantum ESPRESSO on simulated cards. tests/slow/scalapack runs this."""

import re
import shlex
from pathlib import Path

import pytest

# isort: split
from conftest import TOOL, clean_environment, run  # noqa: F401 (importing the fixture is what applies it)
from ranks import MPIRUN, SETTINGS, on_four_ranks, run_tester, symbol

TESTERS = {"lu": ("LU.dat", "getrf"), "llt": ("LLT.dat", "potrf"), "inv": ("INV.dat", "trtri")}
TESTERS |= {"sep": ("SEP.dat", "syevx"), "gsep": ("SEP.dat", "sygvx")}
each_way = pytest.mark.parametrize("way", ["gather", "reblock"])
each_tester = pytest.mark.parametrize("tester", TESTERS)


def reaches_a_card(log, routine):
    return re.search(rf" {routine} [^\n]*?route=gpu", log)


@each_tester
@pytest.mark.parametrize("letter", "sdcz")
def test_a_tester_passes(letter, tester):
    data, routine = TESTERS[tester]
    way = "reblock" if letter in "sz" else "gather"
    assert reaches_a_card(run_tester(f"x{letter}{tester}", data, LIFTBLAS_SCALAPACK=way), symbol(letter, routine))


@each_way
@pytest.mark.parametrize("letter", "sdcz")
def test_the_tester_of_products_passes(letter, way):
    data = f"PBLAS/P{letter.upper()}BLAS3TST.dat"
    log = run_tester(f"PBLAS/{letter}pb3tst", data, LIFTBLAS_SCALAPACK=way)
    assert reaches_a_card(log, f"p{letter}gemm") and reaches_a_card(log, f"p{letter}trsm")


@each_way
def test_a_card_may_fail_at_any_step(way):
    """Until the step is beyond the job's last."""
    failures, step = 0, 1
    while "device-" in on_four_ranks(1, [f"LIFTBLAS_SIM_FAIL_AT={step}"], LIFTBLAS_SCALAPACK=way)[1] or step < 300:
        failures, step = failures + 1, step + 13 + step // 20
    assert failures > 20


@pytest.fixture
def two_hosts(tmp_path):
    """A launcher, in namespaces of its own, whose second host is another network namespace behind a veth pair."""
    agent = tmp_path / "agent"
    agent.write_text("""#!/bin/sh\nshift\nexec ip netns exec far unshare --uts sh -c "hostname far; $*"\n""")
    agent.chmod(0o755)
    wiring = """mount -t tmpfs none /run; ip netns add far; ip link add near type veth peer name far netns far
        ip addr add 192.0.2.1/24 dev near; ip link set near up; ip link set lo up
        ip -n far addr add 192.0.2.2/24 dev far; ip -n far link set far up; ip -n far link set lo up; exec "$@" """
    launcher = f"""mpirun.openmpi --allow-run-as-root --bind-to none --host 192.0.2.1:2,192.0.2.2:2 --mca btl self,tcp
        --mca mpi_yield_when_idle 1 --mca plm_rsh_agent {agent}"""
    return ["unshare", "--net", "--mount", "sh", "-ec", wiring, "sh", *shlex.split(launcher)]


@each_way
@pytest.mark.parametrize("tester", ["lu", "llt"])
def test_a_tester_passes_on_two_hosts(two_hosts, tester, way):
    data, routine = TESTERS[tester]
    assert run(*two_hosts, "-n", 4, "hostname").stdout.split().count("far") == 2
    assert reaches_a_card(run_tester(f"xd{tester}", data, two_hosts, LIFTBLAS_SCALAPACK=way), f"pd{routine}")


SILICON = """&control pseudo_dir='/usr/share/espresso/pseudo' /
&system ibrav=2, celldm(1)=10.2, nat=2, ntyp=1, ecutwfc=25, nbnd=24 /
&electrons conv_thr=1e-11 /
ATOMIC_SPECIES
Si 28.086 Si.pz-vbc.UPF
ATOMIC_POSITIONS alat
Si 0 0 0
Si 0.25 0.25 0.25
K_POINTS """


@pytest.mark.parametrize(("points", "routine"), [("gamma", "pdsyevd"), ("automatic\n2 2 2 1 1 1", "pzheevd")])
def test_quantum_espresso_finds_the_same_energy(points, routine):
    Path("si.in").write_text(f"{SILICON}{points}\n")
    program = ["pw.x", "-ndiag", 4, "-in", "si.in"]
    plain = run(*MPIRUN, "-n", 4, *program, OPENBLAS_NUM_THREADS=1)
    ours = run(*MPIRUN, "-n", 4, TOOL, "run", *program, **SETTINGS, LIFTBLAS_SCALAPACK="gather")
    energies = [float(re.findall(r"! +total energy += +(\S+)", done.stdout)[0]) for done in (plain, ours)]
    assert abs(energies[0] - energies[1]) <= 1e-8
    assert set(re.findall(rf" {routine} [^\n]*?route=(cpu|gpu)", ours.stderr)) == {"gpu"}
