"""The copy of a call's inputs is not made where it could get the program killed."""

import pytest
from conftest import routes, run, run_python

# Reads the kernel's accounts of memory from the working folder.
REDIRECTION = """#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>
int open(const char* path, int flags, int mode) {
  const char* name = strrchr(path, '/');
  if (name && (!strncmp(name, "/memory.", 8) || !strcmp(path, "/proc/meminfo"))) path = name + 1;
  return ((int (*)(const char*, int, int))dlsym(RTLD_NEXT, "open"))(path, flags, mode);
}"""
MIB = 1 << 20


@pytest.mark.parametrize(
    ("free_in_group", "free_on_host", "route"),
    [(900, 900, "gpu always"), (40, 900, "cpu no-memory"), (900, 40, "cpu no-memory")],
)
def test_the_cpu_takes_a_call_whose_copy_would_leave_no_margin(free_in_group, free_on_host, route, tmp_path):
    (tmp_path / "redirection.c").write_text(REDIRECTION)
    run("cc", "-shared", "-fPIC", "redirection.c", "-o", "redirection.so")
    for limit, usage in ("max", "current"), ("limit_in_bytes", "usage_in_bytes"):
        (tmp_path / f"memory.{limit}").write_text(f"{1000 * MIB}\n")
        (tmp_path / f"memory.{usage}").write_text(f"{(1000 - free_in_group) * MIB}\n")
    (tmp_path / "meminfo").write_text(f"MemTotal: {1000 << 10} kB\nMemAvailable: {free_on_host << 10} kB\n")
    # 36 MiB
    code = "assert la.lapack.dgetrf(random.random((16, 9 << 15)).T, overwrite_a=True)[2] == 0"
    assert routes(run_python(code, LIFTBLAS_GPU="always", LD_PRELOAD=tmp_path / "redirection.so"), "dgetrf") == [route]
