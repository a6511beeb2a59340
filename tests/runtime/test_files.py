import os

import pytest

from ludens import InputError
from ludens.runtime.files import decoding, read_text
from ludens.runtime.outputs import write_atomically


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_read(tmp_path, encoding):
    (path := tmp_path / "a").write_text("Jäger", encoding)
    assert read_text(path) == "Jäger"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_outranks_the_encoding_that_was_named(tmp_path, encoding):
    (path := tmp_path / "a").write_text("\ufeffJäger", encoding)
    with decoding("cp1252"):
        assert read_text(path) == "Jäger"


def test_another_encoding_is_named_with_its_line(tmp_path):
    (path := tmp_path / "a").write_text("a\nJäger", "cp1252")
    with pytest.raises(InputError, match=r"line 2.*UTF-8.*--encoding cp1252"):
        read_text(path)


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "a").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space"):
        write_atomically(path, "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_write_keeps_links_and_permissions(tmp_path):
    (path := tmp_path / "a").touch(0o600)
    (link := tmp_path / "b").symlink_to(path)
    write_atomically(link, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777, link.is_symlink()) == (
        "new",
        0o600,
        True,
    )


@pytest.mark.parametrize("name", ["\0p.txt", "\ud800.txt"])
def test_an_impossible_name_is_bad_input(tmp_path, name):
    with pytest.raises(InputError, match="No file can have"):
        read_text(tmp_path / name)
