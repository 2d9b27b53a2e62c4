"""Holds the plans of environments against what the real pip would install from the same list."""

import os
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import urlopen

import pytest
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version
from support.generated_lists import COMPILED, PLACES, PYTHON, SOURCE, File, World, generate
from support.index import Index
from support.packages import sha256
from support.real_pip import RealPip

from mlkiln.base.errors import MlkilnError
from mlkiln.options import EnvironmentOptions, parse_options
from mlkiln.workflows.environment import plan_environment

QUICK_SEEDS = (
    *range(4),
    3161,  # a hash chooses between a release and its local version
    3168,  # uv fails on a file that pip does not take
    5257,  # uv reaches a pre-release, and pip does not
    8227,  # pip refuses a yanked release that a later line pins
    20055,  # a wheel is preferred, and then ruled out
    20475,  # so is a release that pins a yanked one
    31323,  # two places have different sources under one name
    40090,  # a name comes before its folder
    40443,  # a pre-release is right for only one release of its user
    50350,  # a yanked release is passed over before its user is known
    51212,  # one user of a package holds it below what another would take
)
FIRST_SLOW_SEED, SLOW_COUNT = 1000, 300

SAME, BOTH_REFUSE, SILENT = "the same files", "both refuse", "SILENT"
HASHED_RANGE = re.compile(r">=\S+ \\\s+--hash")
GLIBC = os.confstr("CS_GNU_LIBC_VERSION").split()[1]


@dataclass(frozen=True)
class Verdict:
    kind: str
    details: str = ""


@pytest.fixture(scope="module")
def pip():
    with RealPip() as running:
        yield running


@pytest.fixture(autouse=True)
def _site_index(server, monkeypatch):
    Index(server, "/site").use(monkeypatch)


def planned(path):
    """This is what mlkiln.api.plan_environment calls, whose result leaves out the files."""
    options = {"requirements": path, "python": PYTHON, "glibc": GLIBC, "arch": "P100", "wheelhouse": "none"}
    return plan_environment(parse_options(EnvironmentOptions, options))


def identity(version, url, digest):
    """Tell a file by its sha256, and a folder by its path."""
    path = Path(unquote(urlsplit(url).path))
    if url.startswith("file:") and path.is_dir():
        return version, str(path)
    if not digest:
        with urlopen(url) as file:
            digest = sha256(file.read())
    return version, digest


def pips_files(pip, path, *flags):
    report = pip.report(path, *flags)
    if report is None:
        return None
    files = {}
    for entry in report:
        download = entry["download_info"]
        digest = download.get("archive_info", {}).get("hashes", {}).get("sha256")
        name = canonicalize_name(entry["metadata"]["name"])
        files[name] = identity(entry["metadata"]["version"], download["url"], digest)
    return files


def plans_files(plan):
    files = {}
    for member in plan.members:
        artifact = member.artifact
        url = artifact.path.as_uri() if artifact.path else artifact.found_at or ""
        if member.name == "setuptools":
            assert "import it" in member.reason
        else:
            files[member.name] = identity(member.version, url, artifact.sha256)
    return files


def compare(pip, path):
    theirs = pips_files(pip, path)
    try:
        plan = planned(path)
    except MlkilnError as refusal:
        if theirs is None:
            return Verdict(BOTH_REFUSE)
        if not theirs and "names no package" in refusal.message:
            return Verdict("refused: nothing to install")
        # pip's manual demands == of a line with a hash, though pip lets a range pass.
        has_a_hashed_range = any(HASHED_RANGE.search(file.read_text()) for file in path.parent.glob("*.txt"))
        kind = "refused: a range with a hash" if has_a_hashed_range and "hashes" in refusal.message else SILENT
        return Verdict(kind, f"pip: {theirs}\n{refusal.message}")
    ours = plans_files(plan)
    if ours == theirs:
        return Verdict(SAME)
    reasons = {member.name: member.reason for member in plan.members}
    held = [f"--only-binary={name}" for name, reason in reasons.items() if "newest release with a wheel" in reason]
    if held:
        path = with_lines(path, held)
        theirs = pips_files(pip, path)
        if ours == theirs:
            return Verdict("a wheel rather than a newer source")
    # pip may give up on a yanked release or a pre-release that it takes if it meets the pin first.
    is_remarked = any(re.search("yanked this release|pre-release|held below", reason) for reason in reasons.values())
    if theirs is None and is_remarked and ours == pips_files(pip, with_pins(path, ours)):
        return Verdict("an answer that pip misses and accepts, with a remark")
    # pip may ask its indexes for a name although a path or a URL gives that package.
    given = [name for name, reason in reasons.items() if "also meets the line" in reason]
    if theirs is None and given and ours == pips_files(pip, without_lines_met_by(path, given, ours)):
        return Verdict("an answer that pip misses and accepts, with a remark")
    if theirs and has_a_remark(ours, theirs, reasons) and ours == pips_files(pip, with_pins(path, ours)):
        return Verdict("another answer that pip accepts, with a remark")
    return Verdict(SILENT, f"pip: {theirs}\nmlkiln: {ours}\n{reasons}\n{plan.warnings}")


def has_a_remark(ours, theirs, reasons):
    if any("admits a pre-release" in reasons[name] for name in ours.keys() - theirs.keys()):
        return True
    for name in ours.keys() & theirs.keys():
        mine, pips = Version(ours[name][0]), Version(theirs[name][0])
        if mine < pips and "held below" in reasons[name]:
            return True
        if mine > pips and "admits a pre-release" in reasons[name]:
            return True
        # In a conflict that the plan names, pip may keep what a release asked for that it has gone back on.
        if mine > pips and any("held below" in reason for reason in reasons.values()):
            return True
    return False


def without_lines_met_by(path, names, files):
    kept = []
    for line in path.read_text().splitlines(keepends=True):
        with suppress(InvalidRequirement):
            wanted = Requirement(line.strip())
            name = canonicalize_name(wanted.name)
            if name in names and not wanted.url and wanted.specifier.contains(files[name][0], prereleases=True):
                continue
        kept.append(line)
    shorter = path.with_name("shorter.txt")
    shorter.write_text("".join(kept))
    return shorter


def with_pins(path, files):
    path.with_name("pins.txt").write_text("".join(f"{name}==={version}\n" for name, (version, _) in files.items()))
    return with_lines(path, ["-c pins.txt"])


def with_lines(path, lines):
    longer = path.with_name("longer.txt")
    longer.write_text(path.read_text() + "\n".join(lines) + "\n")
    return longer


def verdict_of(seed, pip, server, folder, monkeypatch):
    monkeypatch.setenv("MLKILN_HOME", str(folder / "home"))
    return compare(pip, generate(seed, World(server, folder)))


@pytest.mark.parametrize("seed", QUICK_SEEDS)
def test_a_generated_list(seed, pip, server, tmp_path, monkeypatch):
    verdict = verdict_of(seed, pip, server, tmp_path, monkeypatch)
    assert verdict.kind != SILENT, verdict.details


@pytest.mark.slow
def test_many_generated_lists(pip, server, tmp_path, monkeypatch):
    verdicts = {}
    for seed in range(FIRST_SLOW_SEED, FIRST_SLOW_SEED + SLOW_COUNT):
        verdicts[seed] = verdict_of(seed, pip, server, tmp_path / str(seed), monkeypatch)
    print(Counter(verdict.kind for verdict in verdicts.values()))
    assert {seed: verdict.details for seed, verdict in verdicts.items() if verdict.kind == SILENT} == {}


@pytest.fixture
def agreed(pip, server, tmp_path):
    """Checks that pip and mlkiln take the same files, and returns those. {first} in a line stands for that place."""

    def agreed(files, *lines, states_hashes=True):
        world = World(server, tmp_path)
        world.states_hashes = states_hashes
        world.add(*files)
        addresses = {place: world.address(place) for place in PLACES}
        digests = [sha256(world.contents[file]) for file in files]
        path = world.write([line.format(*digests, **addresses) for line in lines])
        ours = plans_files(planned(path))
        assert ours == pips_files(pip, path)
        return [file for file, digest in zip(files, digests, strict=True) if (file.version, digest) in ours.values()]

    return agreed


def test_of_equal_files_the_last_index_gives_the_wheel_and_its_requirements(agreed):
    patched, elm = File("ash", "1.0", "second", requires=("elm",)), File("elm", "1.0")
    files = [File("ash", "1.0", place) for place in ("site", "first", "page", "folder")]
    lines = ["--extra-index-url {first}", "--extra-index-url {second}", "-f {page}", "-f {folder}"]
    assert agreed([*files, patched, elm], *lines, "ash") == [patched, elm]


def test_the_best_file_of_all_indexes_is_taken(agreed):
    best = [File("ash", "1.0", tag=COMPILED), File("elm", "1.0", build="2")]
    others = [File("ash", "1.0", "first"), File("elm", "1.0", build="1"), File("elm", "1.0", "first")]
    assert agreed([*best, *others], "--extra-index-url {first}", "ash", "elm") == best


def test_a_hash_chooses_among_indexes_and_may_choose_the_source(agreed):
    listed = [File("ash", "1.0"), File("elm", "1.0", tag=SOURCE)]
    others = [File("ash", "1.0", "first"), File("elm", "1.0")]
    lines = ["--extra-index-url {first}", "ash==1.0 --hash=sha256:{0}", "elm==1.0 --hash=sha256:{1}"]
    assert agreed([*listed, *others], *lines) == listed


def test_each_file_of_a_page_without_hashes_has_its_own_requirements(agreed):
    files = [File("ash", "1.0", "page", ("birch",)), File("birch", "1.0", "page", ("elm",)), File("elm", "1.0")]
    assert agreed(files, "-f {page}", "ash", states_hashes=False) == files


def test_a_yanked_release_on_a_page_of_links_is_passed_over(agreed):
    files = [File("ash", "1.0", "page"), File("ash", "2.0", "page", is_yanked=True)]
    assert agreed(files, "-f {page}", "ash") == files[:1]


def test_of_equal_wheels_in_a_folder_and_on_an_index_the_requirements_are_those_of_the_one_taken(agreed):
    taken = [File("ash", "1.0", tag="py2.py3-none-any"), File("elm", "1.0", "folder", tag="py2.py3-none-any")]
    others = [File("ash", "1.0", "folder", requires=("birch",)), File("birch", "1.0"), File("elm", "1.0", "folder")]
    assert agreed([*taken, *others], "-f {folder}", "ash", "elm") == taken


def test_a_yanked_release_goes_only_with_the_release_that_pins_it(agreed):
    taken = [File("ash", "1.0", requires=("elm==1.0",)), File("elm", "1.0", is_yanked=True)]
    assert agreed([*taken, File("ash", "2.0", requires=("elm<=1.0",))], "ash") == taken


def test_a_bound_that_names_a_prerelease_admits_prereleases(agreed):
    taken = [File("ash", "2.0b1", requires=("elm>=1,<=2.0rc1",)), File("elm", "2.0rc1")]
    assert agreed([*taken, File("ash", "1.0"), File("elm", "1.0")], "ash>=1.0a1") == taken


def test_a_prerelease_is_no_way_out_of_a_conflict(agreed):
    taken = [File("ash", "1.0")]
    others = [File("ash", "2.0", requires=("birch",)), File("birch", "1.0", requires=("elm>5",)), File("elm", "1.0")]
    assert agreed([*taken, *others, File("birch", "2.0rc1")], "ash") == taken


def test_a_line_with_an_upper_bound_is_settled_first_and_the_other_is_said_to_be_held(server, tmp_path):
    """That is the order of PipProvider.get_preference in pip 26. Older ones go by the list alone."""
    world = World(server, tmp_path)
    world.add(File("ash", "1.0"), File("ash", "2.0", requires=("elm<2",)), File("elm", "1.0"), File("elm", "2.0"))
    plan = planned(world.write(["ash", "elm<3"]))
    assert (plan.member("ash").version, plan.member("elm").version) == ("1.0", "2.0")
    assert "held below 2.0" in plan.member("ash").reason
