import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from yatzy_env import YatzyError, files


def test_write__waits_for_a_program_that_holds_the_file_as_on_windows(monkeypatch):
    replace, refusals = Path.replace, [3]

    def held(self, target):
        refusals[0] -= 1
        if refusals[0] >= 0:
            raise PermissionError(13, "Access is denied")
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", held)
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    files.write_text(Path("file"), "new")
    refusals[0] = 99
    with pytest.raises(YatzyError, match="Access is denied"):
        files.write_text(Path("file"), "newer")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("file", "new")]


WRITER = """if True:
    import sys
    from pathlib import Path
    from yatzy_env.files import atomic, scratch_in

    with atomic(Path(sys.argv[1])) as file, scratch_in(Path()) as folder:
        folder.mkdir()
        (folder / "part").touch()
        file.write(b"whole")
        print("writing", flush=True)
        input()
"""


def names():
    return {path.name for path in Path().iterdir()}


def test_write__removes_what_a_killed_writer_left_and_nothing_else():
    own = {".notes.0123abcd.tmp", ".yatzy-notes.tmp", ".yatzy-0123456789abcdef.tmp", "a.lock"}
    for name in own:
        Path(name).touch()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    killed, alive = (
        subprocess.Popen([sys.executable, "-c", WRITER, name], **pipes)
        for name in ("killed", "alive")
    )
    assert killed.stdout.readline() == alive.stdout.readline() == b"writing\n"
    killed.kill()
    killed.communicate()
    assert len(names() - own) == 8
    files.write_text(Path("next"), "")
    assert len(names() - own - {"next"}) == 4
    alive.communicate(b"\n")
    assert Path("alive").read_text() == "whole"
    assert names() == own | {"alive", "next"}


def test_write__of_many_files_lists_a_bounded_number_of_names_for_each(monkeypatch):
    for number in range(2000):
        Path(f"old-{number}").touch()
    listdir, listed = os.listdir, []

    def counted(folder):
        listed.extend(found := listdir(folder))
        return found

    monkeypatch.setattr(os, "listdir", counted)
    for number in range(60):
        files.write_text(Path(f"new-{number}"), "")
    assert 2000 <= len(listed) <= 60 * 150


def test_write__flushes_the_file_and_then_the_folder_that_names_it(monkeypatch):
    flushed = []
    monkeypatch.setattr(
        os, "fsync", lambda file: flushed.append((os.fstat(file).st_ino, Path("file").exists()))
    )
    files.write_text(Path("file"), "new")
    assert flushed == [(Path("file").stat().st_ino, False), (Path().stat().st_ino, True)]


def test_write__under_a_default_name_spares_a_file_that_came_meanwhile():
    with pytest.raises(YatzyError, match="replace=True"), files.atomic(Path("file"), replace=False):
        Path("file").write_text("theirs")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("file", "theirs")]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("a: [128,128]", {"a": [128, 128]}),
        ("a: [0,1,2]", {"a": [0, 1, 2]}),
        ("a: [[64,128], [256,256,256]]", {"a": [[64, 128], [256, 256, 256]]}),
        ("a: [0.3,0.95, 1e-3,1e-4]", {"a": [0.3, 0.95, 0.001, 0.0001]}),
        ("a: [1, 536]  # not [1,024]", {"a": [1, 536]}),
        ("{a: 1,b: 2,000,000,c: '[1,024]'}", {"a": 1, "b": "2,000,000", "c": "[1,024]"}),
        ("a:\n\tb: 1\n\tc:\n\t\td: 2", {"a": {"b": 1, "c": {"d": 2}}}),
        ("a:\n  b: 1\n\tc: 2", {"a": {"b": 1, "c": 2}}),
        ("a:\n\tb: 1\n    c: 2", {"a": {"b": 1, "c": 2}}),
        ("\ta: 5.000\n\tb: 5.5", {"a": "5.000", "b": 5.5}),
        ("# nothing", None),
    ],
)
def test_yaml__is_read_as_meant(text, meant):
    assert files.parse_yaml(text, "it") == meant


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("\nlayers: [1,024]", "line 2: '1,024' may be one number or several: write 1_024"),
        ("a: [1,000]", "write 1_000"),
        ("a: [1,536]", "write 1_536"),
        ("a: [128,064]", "'128,064'"),
        ("a: [512, 1,024]", "'1,024'"),
        ("a: {b: [1,000,000, 2,000,000]}", "write 1_000_000"),
        ("a: [250,500, 500,500]", "write 250_500"),
        ("a: [0,001]", "write 0.001"),
        ("a: [0,3, 0,95]", "write 0.3"),
        ("a:\n\tb: 1\nc:\n  d: 2\ne:\n    f: 3", "tab at line 2"),
        ("\ta: 1\nb: 2", "tab at line 1"),
        ("a:\n  b:\n\tc: 1", "tab at line 3"),
        ("a:\n  b: 1\n\tb: 2", "duplicate key"),
    ],
)
def test_yaml__that_may_be_misread_is_refused_with_its_line_and_fix(text, words):
    with pytest.raises(YatzyError) as refusal:
        files.parse_yaml(text, "it")
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("{“name”:\u00a0“مینا ۱۲”، “dice”: [۱، 2]}\x1a", {"name": "مینا ۱۲", "dice": [1, 2]}),
        ('{"name": "“A”، ۳ \\" ", "rolls": ۲}', {"name": '“A”، ۳ " ', "rolls": 2}),
    ],
)
def test_json__is_read_as_meant_and_its_strings_stay_as_they_are(text, meant):
    assert files.parse_json(text, "it") == meant


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "utf-32-le"])
def test_text__is_read_in_every_form_of_unicode(encoding):
    Path("file").write_text("name: مینا", encoding)
    assert files.read_text(Path("file"), "config", 99) == "name: مینا"
