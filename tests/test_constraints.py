import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from evalcore.paths import ROOT


def listed(name):
    return [Requirement(line) for line in (ROOT / name).read_text().splitlines() if line and not line.startswith("#")]


def test_every_requirement_is_pinned_to_a_version_that_it_allows_and_to_no_host():
    pins = listed("constraints.txt")
    assert all(pin.url is None and str(pin.specifier).startswith("==") for pin in pins)
    dev = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]["dev"]

    def is_met(wanted):
        versions = [str(pin.specifier)[2:] for pin in pins if pin.name == canonicalize_name(wanted.name)]
        return versions and all(map(wanted.specifier.contains, versions))

    unmet = [str(wanted) for wanted in [*listed("requirements.txt"), *map(Requirement, dev)] if not is_met(wanted)]
    assert not unmet, "Run `make constraints`."
