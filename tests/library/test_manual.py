"""The manual's examples work as printed, and its links and paths lead somewhere."""

import re
import subprocess
import tomllib

import pytest

from falconet.locations import ROOT
from falconet.plan.nist import nist_layout
from falconet.plan.planner import plan_library
from falconet.plan.sizes import sizes_of
from falconet.spec.files import parse_spec
from falconet.spec.model import Spec
from support.builds import STRICT, build, spec_of

PAGES = [ROOT / "README.md", *sorted([*ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*/*.md")])]
TOP_FOLDERS = (".ci", "benchmarks", "examples", "gen", "requirements", "spec", "targets", "tests")
PROGRAM = """
#include <assert.h>
#include <stdio.h>
#include <string.h>
#include "falconet.h"

static void get_random(uint8_t *bytes, size_t length)
{
    static int calls;
    memset(bytes, ++calls, length);
}

int main(void)
{
%s
    return puts("all ran") < 0;
}
"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def test_the_c_examples_run(tmp_path, scheme):
    page = ROOT / "docs/c-interface.md"
    examples = blocks(page, "c" if scheme == "falcon" else "c(?: fndsa)?")
    assert len(examples) == page.read_text().count("```c") - (scheme == "falcon")
    out = build(scheme=scheme).home.parent
    (tmp_path / "example.c").write_text(PROGRAM % "\n".join(examples))
    flags = [f"-I{out / 'include'}", f"-L{out / 'lib'}", "-lfalconet"]

    subprocess.run(["cc", *STRICT, "example.c", *flags], cwd=tmp_path, check=True)

    assert subprocess.check_output([tmp_path / "a.out"]) == b"all ran\n"


def test_the_spec_examples_can_be_planned_and_every_key_is_explained():
    page = ROOT / "docs/spec.md"
    examples = [*blocks(page, "toml"), *blocks(ROOT / "README.md", "toml")]

    assert len(examples) >= 3
    for example in examples:
        assert plan_library(parse_spec(tomllib.loads(example))).parts
    assert [
        key for key in Spec.model_fields if not re.search(rf"`\[?{key}]?`", page.read_text())
    ] == []


@pytest.mark.parametrize("form", ["padded", "compressed", "ct"])
def test_the_signature_sizes_are_those_of_the_builds(form):
    specs = [spec_of(degree=degree, format=form) for degree in (512, 1024)]
    text = (ROOT / "docs/formats.md").read_text()

    assert "| {} | {} |".format(*(sizes_of(spec).signature for spec in specs)) in text
    assert (
        "| {} | {} |".format(*(nist_layout(spec, sizes_of(spec)).overhead for spec in specs))
        in text
    )


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / (name or page.name)
    if not (anchor and target.exists()):
        return target.exists()
    headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
    return anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)", page.read_text())

    assert [link for link in links if not leads_somewhere(page, link)] == []


def quoted_words(page):
    """The words of the page's inline code, and of its commands and examples."""
    code = re.findall(r"```.*?```|`[^`]+`|^    [^\n]+", page.read_text(), re.MULTILINE | re.DOTALL)
    return {word for text in code for word in re.split(r"[\s`=\"(),;]+", text)}


def missing_paths(words):
    """A part in capitals, as in targets/CORE/core.toml, stands for any name."""
    paths = [word for word in words if word.startswith(tuple(f"{top}/" for top in TOP_FOLDERS))]
    return sorted(
        path
        for path in paths
        if not any(ROOT.glob(re.sub(r"\b(?!README)[A-Z]{3,}\b", "*", path.rstrip("/"))))
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_paths_that_a_page_names_exist(page):
    assert missing_paths(quoted_words(page)) == []


def test_a_path_that_has_moved_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("See `gen/gone.py` and `targets/CORE/core.toml`.\n\n    run tests/NAME/gone\n")

    assert missing_paths(quoted_words(page)) == ["gen/gone.py", "tests/NAME/gone"]
