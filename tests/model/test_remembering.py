"""The cache gives back what it was given, or computes it again."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cogjax.files.cache import Entry, remembered

ENTRY = Entry({"scores": np.arange(1.0, 20.0), "ids": np.arange(1, 9, dtype=np.int32)}, {"kind": "Unigram"})


def test_an_entry_is_computed_once_for_each_key(tmp_path):
    computed = []
    for key in ("a", "b", "a"):
        found = remembered(tmp_path, key, lambda key=key: computed.append(key) or ENTRY)
        np.testing.assert_equal(found, ENTRY)
    assert computed == ["a", "b"]


@given(st.floats(0, 1, exclude_max=True), st.sampled_from([b"\0" * 8, b"1", b"x"]))
def test_damage_anywhere_in_the_file_changes_nothing(tmp_path_factory, share, damage):
    folder = tmp_path_factory.mktemp("cache")
    remembered(folder, "key", lambda: ENTRY)
    (path,) = folder.iterdir()
    with path.open("r+b") as file:
        file.seek(int(share * path.stat().st_size))
        file.write(damage)
    np.testing.assert_equal(remembered(folder, "key", lambda: ENTRY), ENTRY)
    np.testing.assert_equal(remembered(folder, "key", lambda: Entry({})), ENTRY)
