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
    monkeypatch.setattr(files.time, "sleep", lambda seconds: None)
    files.write_text(Path("file"), "new")
    refusals[0] = 99
    with pytest.raises(YatzyError, match="Access is denied"):
        files.write_text(Path("file"), "newer")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("file", "new")]
