"""Builds programs with the manual's lines for gfortran, Eigen and Armadillo, and runs them with both ways in."""

import os
import shutil

import pytest
from conftest import BUILD, SOURCE, TOOL, run
from operations import documented, expect_on_device

MATMUL = {"real": "dgemm", "transposed": "dgemm", "complex": "zgemm", "inside an expression": "dgemm"}
EIGEN = {
    "*": "dgemm",
    "partialPivLu": "dgetrf dtrsm",
    "llt": "dpotrf dtrsm",
    "householderQr": "dgeqrf",
    "SelfAdjointEigenSolver": "dsyev",
    "JacobiSVD": "dgesvd",
    "ldlt": "dgemv",
    "fullPivLu": "",
}
ARMADILLO = {
    "*": "dgemm",
    "solve": "dgetrf dgetrs",
    "solve, tall": "dgels",
    "inv": "dgetrf dgetri",
    "chol": "dpotrf",
    "inv_sympd": "dpotrf dpotri",
    "qr_econ": "dgeqrf dorgqr",
    "eig_sym": "dsyevd",
    "eig_gen": "dgeev",
    "svd_econ": "dgesdd",
}


@pytest.mark.parametrize(
    ("heading", "source", "name", "operations"),
    [
        ("gfortran's `matmul`", "matmul.f90", "program.f90", MATMUL),
        ("Eigen", "eigen.cpp", "program.cpp", EIGEN),
        ("Armadillo", "armadillo.cpp", "program.cpp", ARMADILLO),
    ],
    ids=["matmul", "eigen", "armadillo"],
)
def test_the_documented_line_reaches_the_device(heading, source, name, operations):
    shutil.copy(SOURCE / "tests/clients" / source, name)
    run("sh", "-ec", documented(heading))
    expect_on_device(operations, ["./program"], [TOOL, "run", "./program"])
    path = f"{BUILD}/lib:{os.getenv('LD_LIBRARY_PATH', '/usr/lib')}"
    expect_on_device(operations, ["./program"], ["./program"], LD_LIBRARY_PATH=path)
