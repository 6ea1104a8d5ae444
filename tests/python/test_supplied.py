"""What liftblas supplies over a CPU BLAS that lacks it, against a BLAS that has it."""

import sys

import pytest
from conftest import BUILD, SOURCE, run


@pytest.mark.parametrize("cpu_blas", ["netlib", "blis", "openblas"])
def test_extensions_and_helpers_agree(cpu_blas):
    script = SOURCE / "tests/clients/extensions.py"
    assert "all right" in run(sys.executable, script, BUILD / "lib/libblas.so.3", LIFTBLAS_CPU_BLAS=cpu_blas).stdout
