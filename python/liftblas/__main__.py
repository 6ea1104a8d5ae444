"""usage: python -m liftblas [SCRIPT | -m MODULE | -c CODE] [ARGUMENT...]
       python -m liftblas --status

Runs Python, and every process that it starts, with liftblas. --status starts the GPU and says how that went."""

import os
import sys

from . import start_gpu
from ._library import FOLDER, fronts


def joined(*entries: str) -> str:
    return ":".join(entry for entry in entries if entry)


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in (["-h"], ["--help"]):
        print(__doc__)
        return
    if arguments == ["--status"]:
        status = start_gpu()
        print(f"GPU {status.gpu}: {status.reason}")
        sys.exit(0 if status.gpu == "ready" else 3)
    paths = [str(FOLDER / front) for front in fronts()]
    # LD_PRELOAD splits at blanks, and the library path does not.
    if " " in str(FOLDER):
        os.environ["LD_LIBRARY_PATH"] = joined(str(FOLDER), os.getenv("LD_LIBRARY_PATH", ""))
        paths = fronts()
    os.environ["LD_PRELOAD"] = joined(os.getenv("LD_PRELOAD", ""), *paths)
    os.execv(sys.executable, [sys.executable, *arguments])


if __name__ == "__main__":
    main()
