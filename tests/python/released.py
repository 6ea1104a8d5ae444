"""What the releases so far have shown to programs, as stored in released.json.

To add a release's names, run the tests on its build with RECORD_RELEASE=1."""

import json
import os
from pathlib import Path

STORE = Path(__file__).with_name("released.json")


def expect_released(subject, names):
    """Requires that `names` has all that were released under `subject`."""
    stored = json.loads(STORE.read_text())
    if os.getenv("RECORD_RELEASE"):
        stored[subject] = " ".join(sorted(set(stored.get(subject, "").split()) | set(names)))
        STORE.write_text(json.dumps(stored, indent=1, sort_keys=True) + "\n")
    assert stored[subject] and set(stored[subject].split()) - set(names) == set(), subject


def keys_of(value, path=""):
    """Each key's path, and the type of its value unless that is null."""
    # It is null where the GPU happened to lose.
    own = {path or "/"} | (
        {f"{path}:{type(value).__name__}"} if value is not None and "break_even" not in path else set()
    )
    items = (
        value.items()
        if isinstance(value, dict)
        else (("[]", item) for item in value)
        if isinstance(value, list)
        else ()
    )
    return own.union(*(keys_of(item, f"{path}/{key}") for key, item in items))
