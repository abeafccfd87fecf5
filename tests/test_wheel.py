from zipfile import ZipFile

from hatchling.builders.wheel import WheelBuilder

from evalcore.paths import ROOT


def test_the_wheel_holds_every_file_that_the_app_reads(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    packed = {name for name in ZipFile(wheel).namelist() if ".dist-info/" not in name}

    def files(*patterns):
        found = (file for pattern in patterns for file in ROOT.glob(pattern))
        return {file.relative_to(ROOT).as_posix() for file in found if file.is_file() and file.suffix != ".pyc"}

    bundled = files("app.py", "pages/*", "db/**/*", ".streamlit/config.toml")
    assert packed == files("evalcore/**/*") | {f"evalcore/bundled/{name}" for name in bundled}
