"""Downloads open in the programs that they are for. Each test skips where its program is not installed."""

import csv
import re
import shutil
import subprocess

import pandas as pd
import pytest

from evalcore.formats import latex, table_writers
from evalcore.numbers import fixed
from evalcore.reports.query import Query
from evalcore.reports.result import LABELS
from evalcore.web.printing import printed
from tests.support import add_dataset, finish

MODELS = ("=1+1", r"\end{tabular}\input{x} 5% & $a_b^2$ #1 ~<|>", "[2cm] *v--3 Über ą", "<r><f>1</f></r>")
TEXTS = [*MODELS, "a\x00\x1b\x7f\u200f\u202e\ufeffb", "U\u0308ber", "!` ?` ``q'' ,,", "two\n\nparagraphs \\\\", "^^5c"]
SCRIPTS = ["模型 Модель نموذج मॉडल α ≥ 🙂"]


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@pytest.fixture
def result(project):
    """What Results shows and downloads for a round whose models have hostile names."""
    project.create_campaign("c", [add_dataset(project, models=MODELS)], "mqm-wmt21", ["@Ana", "+Bo"])
    finish(project, "c")
    return project.result("report", Query.of("c", by=("model", "language")))


def typeset(program, folder, tables):
    """With no more than the files' own comments ask for. Returns the characters that TeX set, without spaces."""
    files = [table_writers.write(table, "latex").decode() for table in tables]
    packages = {package for file in files for package in re.findall(r"\\usepackage\S*\}", file.splitlines()[0])}
    assert all(("LuaLaTeX" in file) == (program == "lualatex") for file in files)
    pages = "\n\\clearpage\n".join(files)
    preamble = rf"\documentclass{{article}}{''.join(sorted(packages))}"
    (folder / "paper.tex").write_text(rf"{preamble}\showoutput\begin{{document}}" + f"\n{pages}\\end{{document}}")
    command = [program, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "-draftmode", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=120)
    log = (folder / "paper.log").read_text(errors="replace")
    assert done.returncode == 0, log[log.find("\n!") :][:800]
    return "".join(re.findall(r"^\.+\\\w+/\S+ (\S+)", log, re.M))


@needs("pdflatex")
def test_latex_compiles_and_prints_the_pages_figures_and_the_users_text(result, tmp_path):
    every = [one for one in map(chr, range(0x3000)) if "LuaLaTeX" not in latex.requirements(one)]
    tables = [printed(result.table, LABELS, result.decimals), pd.DataFrame({"_#": TEXTS}), result.table.head(0)]
    tables.append(pd.DataFrame({"characters": ["".join(every[start : start + 20]) for start in range(0, 500, 20)]}))
    assert len(every) < 500
    page = typeset("pdflatex", tmp_path, tables)
    assert all(fixed(score, result.places) in page for score in result.table["score"])
    assert all(text in page for text in (r"\end{tabular}\input{x}5%&", "[2cm]*v--3", "95%CIlow", "ab"))


@needs("lualatex")
def test_latex_in_other_scripts_says_what_compiles_it(tmp_path):
    assert "0.500" in typeset("lualatex", tmp_path, [pd.DataFrame({"model": [*TEXTS, *SCRIPTS], "score": 0.5})])


@needs("soffice")
def test_workbooks_open_in_libreoffice_with_the_pages_figures(project, result, tmp_path):
    texts = pd.DataFrame({"=text": [*MODELS, *SCRIPTS, "007", "1/2", "_x0041_", "two\nlines", " -cmd"]})
    for name, table in {"scores": result.table, "texts": texts}.items():
        (tmp_path / f"{name}.xlsx").write_bytes(table_writers.write(table, "xlsx"))
    (tmp_path / "judgments.xlsx").write_bytes(project.export("c", "xlsx").data)
    as_csv = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,true,true,false"  # UTF-8, with quotes round all text
    command = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless", "--convert-to"]
    subprocess.run([*command, as_csv, *tmp_path.glob("*.xlsx")], cwd=tmp_path, capture_output=True, timeout=120)

    def opened(name):
        """A cell that Calc holds as a number comes back as a float."""
        with (tmp_path / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            header, *rows = csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)
        return pd.DataFrame(rows, columns=header)

    scores, figures = opened("scores"), ["score", "low", "high", "segments", "rank"]
    assert list(scores["model"]) == list(result.table["model"])
    assert scores[figures].to_numpy() == pytest.approx(result.table[figures].to_numpy(float), rel=1e-13)
    assert opened("texts").to_dict("list") == texts.to_dict("list")
    judgments = pd.read_csv(tmp_path / "judgments.csv", dtype=str)
    assert (set(judgments["model"]), set(judgments["evaluator"])) == (set(MODELS), {"@Ana", "+Bo"})
