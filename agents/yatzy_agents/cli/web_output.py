"""What the two commands that write for the web say."""

import json
from typing import Any


def tell_of_files(result: dict[str, Any], as_json: bool, what: str, next_step: str) -> None:
    if as_json:
        print(json.dumps(result))
        return
    plain, gzipped = (round(result[key] / 1000) for key in ("bytes", "gzipped_bytes"))
    print(f"Wrote {what} to {result['folder']}: {plain:,} KB, or {gzipped:,} KB with gzip.")
    if result["source_plays_to_win"]:
        print(
            f"On a device, {result['agent']} plays for points and ignores who is ahead. "
            "In Python and on the server, it plays to win."
        )
    print(next_step)
