"""Starts Jupyter's kernel with liftblas. It is outside the package, to hide the notebook's folder before any import."""

import os
import runpy
import sys

if __name__ == "__main__":
    # A struct.py there would stop the kernel. IPython puts the folder back later.
    if sys.path[0] in ("", os.getcwd()):
        del sys.path[0]
    import liftblas  # noqa: F401

    runpy.run_module("ipykernel_launcher", run_name="__main__")
