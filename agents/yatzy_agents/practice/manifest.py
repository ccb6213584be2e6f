"""What a phone needs in order to install the page: its manifest and its icons."""

import json
from pathlib import Path
from typing import Any

from yatzy_agents.languages import FALLBACK
from yatzy_agents.practice.site_file import Site

_OWN = Path(__file__).with_name("static")
_SMALL, _LARGE = 192, 512


def icons(site: Site) -> list[tuple[str, bytes, dict[str, str]]]:
    """Each one's name, its bytes, and what the manifest says of it. The first is the tab's."""
    if (logo := site.logo) and logo.svg:
        return [("logo.svg", logo.svg, {"sizes": "any", "type": "image/svg+xml"})]
    found = []
    for side, purpose in ((_SMALL, "any"), (_LARGE, "any"), (_LARGE, "maskable")):
        name, ground = f"icon-{side}.png", None
        if logo and purpose == "maskable":
            name, ground = "icon-maskable.png", site.colours["background"]
        data = logo.icon(side, ground) if logo else (_OWN / name).read_bytes()
        found.append(
            (name, data, {"sizes": f"{side}x{side}", "type": "image/png", "purpose": purpose})
        )
    return found


def manifest(site: Site, listed: list[dict[str, Any]]) -> bytes:
    """It lies in `static/`. `listed` are its icons."""
    names = [site.name[tag] for tag in ([site.language] if site.language else site.languages)]
    entries = {
        "name": " · ".join(dict.fromkeys(names)),
        "short_name": site.name[site.language or FALLBACK],
        "start_url": "../",
        "scope": "../",
        "display": "standalone",
        "background_color": site.colours["background"],
        "theme_color": site.colours["background"],
        "icons": listed,
    }
    return json.dumps(entries).encode()
