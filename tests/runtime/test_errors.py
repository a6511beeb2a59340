import polars as pl
import pytest

from ludens import InputError, load, read_decisions


def test_only_catalogued_names_are_left_to_the_list_command():
    with pytest.raises(InputError, match=r"`ludens list` shows the names\.$"):
        load("zzz")
    log = pl.DataFrame({f"n{k}": [1] for k in range(30)})
    with pytest.raises(InputError, match=r"n19 and 10 more\.$"):
        read_decisions(log, columns={"subject": "zzz"})
