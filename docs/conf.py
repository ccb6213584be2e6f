"""Builds the manual as a site: `make docs`.

The source folder is the repository's root, so a link resolves just as it does on a code host. The
pages are plain Markdown. The site's navigation and its reference are added to them here.
"""

import re
from pathlib import Path
from typing import Any

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator

ROOT = Path(__file__).parents[1]
PAGES = ("README.md", "CHANGELOG.md", "docs")

project = html_title = "Yatzy"
root_doc = "docs/index"
exclude_patterns = [path.name for path in ROOT.iterdir() if path.name not in PAGES]
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

myst_enable_extensions = ["dollarmath", "html_image"]
myst_fence_as_directive = ["math"]
myst_heading_anchors = 4
smartquotes = False  # it would turn the two hyphens of a flag into a dash

default_role = "literal"  # docstrings put code between single backticks
add_module_names = False
autodoc_default_options = {"members": True, "undoc-members": True, "member-order": "bysource"}
autodoc_inherit_docstrings = False
python_maximum_signature_line_length = 80
python_use_unqualified_type_names = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_math_renderer = "mathml"  # browsers draw it themselves, with no script or font to fetch
html_static_path = ["static"]
html_css_files = ["site.css"]
html_copy_source = html_show_copyright = False


def navigation(contents: str) -> str:
    """A hidden table of contents for each section of the index, from that section's links."""
    trees = []
    for section in contents.split("\n## ")[1:]:
        links = re.findall(r"^- \[(.+?)\]\((.+?)\.md\)", section, re.MULTILINE)
        entries = "\n".join(f"{title} <{page}>" for title, page in links)
        caption = section.splitlines()[0]
        trees.append(f"```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}\n```")
    return "\n\n".join([contents, *trees])


def reference(page: str) -> str:
    """Each name in the page's table of modules gets an entry from the code, and a link to it."""
    sections = []
    for row, module, cell in re.findall(r"^(\| `(yatzy[\w.]+)` \| (.+) \|)$", page, re.MULTILINE):
        entries = [f".. currentmodule:: {module}"]
        for name in re.findall(r"`(\w+)`", cell):
            if not name.isupper():  # the page itself describes the constants
                entries.append(f".. auto{'class' if name[0].isupper() else 'function'}:: {name}")
                if name == "Robot":  # it plays through a base class that is not public
                    entries[-1] += "\n   :inherited-members:"
                cell = cell.replace(f"`{name}`", f"[`{name}`](#{module}.{name})")
        page = page.replace(row, f"| `{module}` | {cell} |")
        sections.append(f"## `{module}`\n\n```{{eval-rst}}\n" + "\n\n".join(entries) + "\n```")
    return "\n\n".join([page, *sections])


def complete_page(app: Sphinx, name: str, source: list[str]) -> None:
    if complete := {root_doc: navigation, "docs/python": reference}.get(name):
        source[0] = complete(source[0])


def readable_signature(*event: Any) -> tuple[str | None, str | None]:
    """Sphinx cannot parse a signature that has a default such as `<factory>` or a lambda."""
    *_, signature, returns = event
    return signature and re.sub(r"<factory>|<function <lambda>>", "...", signature), returns


def write_math(html: HTML5Translator, node: nodes.Element) -> None:
    if isinstance(node, nodes.math_block):
        formula = convert(node.astext(), display="block")
        html.body.append(f'<div class="math-wrapper">{formula}</div>')
    else:
        html.body.append(convert(node.astext()))
    raise nodes.SkipNode


def write_front_page(app: Sphinx, error: Exception | None) -> None:
    redirect = f'<!doctype html><meta http-equiv="refresh" content="0; url={root_doc}.html">'
    Path(app.outdir, "index.html").write_text(redirect)


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (write_math, None), (write_math, None))
    app.connect("source-read", complete_page)
    app.connect("autodoc-process-signature", readable_signature)
    app.connect("build-finished", write_front_page)
