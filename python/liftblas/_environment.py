"""Switches a whole Python environment, by a file that the interpreter reads at each start."""

import os
import sys
import sysconfig
from pathlib import Path

# It must do nothing once pip has removed the package, which leaves this file. Nor is it for the `liftblas` command,
# which would then examine itself.
_LINE = (
    "import importlib.util as u, os, sys; os.path.basename(sys.argv[0]) != 'liftblas' and u.find_spec('liftblas')"
    " and __import__('liftblas')\n"
)


def switch(is_on: bool) -> None:
    """The file goes beside the package if pip has put that there, so it also works after `pip install --user`."""
    home = Path(__file__).resolve().parent.parent
    folder = home if home.name in ("site-packages", "dist-packages") else Path(sysconfig.get_path("purelib"))
    # After the files that editable installs add to the path with.
    file = folder / "zz-liftblas.pth"
    try:
        if is_on:
            draft = file.with_suffix(".draft")
            draft.write_text(_LINE)
            os.replace(draft, file)
        else:
            file.unlink(missing_ok=True)
    except OSError as error:
        sys.exit(f"liftblas: cannot change {file}: {error.strerror}")
    print(f"liftblas is {'on in every' if is_on else 'no longer on in each'} new Python that uses {folder}")
