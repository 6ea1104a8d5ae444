"""Drives Octave on a pseudo-terminal, where a BLAS that starts CUDA at load makes it hang."""

import os
import pty
import select
import sys

child, terminal = pty.fork()
if child == 0:
    os.environ["TERM"] = "dumb"
    os.execvp("octave-cli", ["octave-cli", "--norc", "--no-history", "--quiet"])


def wait_for(text):
    seen = b""
    while text not in seen:
        if not select.select([terminal], [], [], 25)[0]:
            sys.exit(f"Octave hangs before {text}, after {seen}")
        seen += os.read(terminal, 4096)
    print(seen.decode())
    return seen


wait_for(b"octave:1> ")
os.write(terminal, b"disp(sum(sum(ones(200) * (2 * ones(200)))))\n")
assert b"1.6000e+07" in wait_for(b"octave:2> ")
os.write(terminal, b"quit\n")
assert os.waitpid(child, 0)[1] == 0
