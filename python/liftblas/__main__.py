"""usage: python -m liftblas [SCRIPT | -m MODULE | -c CODE] [ARGUMENT...]
       python -m liftblas --status | --enable | --disable

Runs Python, and every process that it starts, with liftblas. --status starts the GPU and says how that went.
--enable switches liftblas on for every Python of this environment, until --disable."""

import os
import sys

from . import start_gpu
from ._environment import switch


def interpreter_options(argument_count: int) -> list[str]:
    """What came before `-m liftblas`, which may also be written `-um liftblas` or `-mliftblas`."""
    with open("/proc/self/cmdline", "rb") as file:
        words = os.fsdecode(file.read()).split("\0")[1:-1]
    options = words[: len(words) - argument_count]
    if not options[-1].startswith("-"):
        options.pop()
    flags = options.pop().partition("m")[0]
    return options if flags == "-" else [*options, flags]


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in (["-h"], ["--help"]):
        print(__doc__)
        return
    if arguments in (["--enable"], ["--disable"]):
        switch(is_on=arguments == ["--enable"])
        return
    if arguments == ["--status"]:
        status = start_gpu()
        print(f"GPU {status.gpu}: {status.reason}")
        sys.exit(0 if status.gpu == "ready" else 3)
    # Importing the package has put the guest in LD_PRELOAD.
    os.execv(sys.executable, [sys.executable, *interpreter_options(len(arguments)), *arguments])


if __name__ == "__main__":
    main()
