import html
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
import sympy as sp

import symrisk
from symrisk import GradientDescent, InputError, Linear, LinearModel, Ridge
from symrisk.cli import main
from symrisk.printing.mathml import mathml
from symrisk.topics import GaussianDesign

CHROMIUM = shutil.which("chromium")
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --dump-dom"
)
DRIVER = """<script>
const reports = %s.map((moves) => {
  for (const [id, value] of Object.entries(moves)) {
    byId(id).value = value;
    byId(id).dispatchEvent(new Event("input"));
  }
  return {
    heights: %s.map((x) => heightsAt(x).map(String)),
    status: byId("status").textContent,
    outline: [...document.querySelectorAll(".curve")].at(-1)?.getAttribute("d"),
    mark: document.querySelector(".mark")?.getAttribute("transform"),
    legend: [...byId("legend").children].map((item) => item.textContent),
    heading: document.querySelector("h1").textContent,
    injected: document.querySelectorAll("img, b").length + Number("hit" in window),
  };
});
document.body.innerHTML = "<pre></pre>";
document.querySelector("pre").textContent = JSON.stringify(reports);
</script>"""
a, x, b1, b2 = sp.symbols("a x beta_1 beta_2", real=True)
lam, sigma, eta = sp.symbols("lambda sigma eta", positive=True)
t = sp.Symbol("t", integer=True, nonnegative=True)


def driven(path, moves, places):
    """What the page shows after each set of moves of its sliders."""
    copy = path.with_name("driven.html")
    driver = DRIVER % (json.dumps(moves), json.dumps(places))
    copy.write_text(path.read_text("utf-8").replace("</body>", f"{driver}</body>"), "utf-8")
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [
        CHROMIUM,
        *FLAGS.split(),
        *as_root,
        f"--user-data-dir={path.parent / 'profile'}",
        copy.as_uri(),
    ]
    output = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
    return json.loads(html.unescape(re.search("<pre>(.*)</pre>", output)[1]))


def assert_heights(report, expected):
    assert np.array(report["heights"], float) == pytest.approx(np.array(expected, float), nan_ok=True)


def parts(risk, values):
    return [part.subs(values) for part in (risk.squared_bias, risk.variance, risk.noise, risk.total)]


@needs_chromium
def test_the_curves_and_the_optimum_follow_a_slider(tmp_path):
    risk = LinearModel([[1, 0]], [b1, b2], sigma**2).risk(Linear([1, a]), at=[0, 1])
    path = symrisk.explore(risk, a, path=tmp_path / "page.html")
    before, after = driven(path, [{}, {"slider1": 2.5, "slider2": 2}], [0, 0.3])
    assert_heights(after, [parts(risk, {a: at, b1: 1, b2: 2.5, sigma: 2}) for at in (0, 0.3)])
    assert before["status"] == "★ Minimum 1.5 at a = 0.5."
    assert after["status"] == f"★ Minimum {4 + 2.5**2 * 4 / 5:g} at a = {2.5 / 5}."
    assert before["outline"] != after["outline"] and before["mark"] != after["mark"]


@needs_chromium
def test_matrix_powers_and_inverses(tmp_path):
    model = LinearModel([[1, 0, 1], [0, 2, 1]], [1, -1, 2], 4)

    def risk(estimator):
        return model.risk(estimator, second_moment=sp.diag(1, 2, 3))

    curves = {"ridge": risk(Ridge(lam)), "descent": risk(GradientDescent(eta, t))}
    path = symrisk.explore(curves, t, (0, 40), sliders={eta: (0.01, 0.3, 0.1)}, path=tmp_path / "page.html")
    (report,) = driven(path, [{"slider0": 0.2, "slider1": 3}], [0, 7])
    assert_heights(report, [[risk(Ridge(3)).total, risk(GradientDescent(0.2, at)).total] for at in (0, 7)])
    best = symrisk.minimize(risk(GradientDescent(0.2, t)), t).argmin
    assert f"at t = {best}. This is not a proved minimum." in report["status"]


@needs_chromium
def test_the_peak_of_double_descent_moves(tmp_path):
    n, p = sp.symbols("n p", integer=True, positive=True)
    path = symrisk.explore(GaussianDesign(n, p, 1, 1).risk(), p, (1, 60), path=tmp_path / "page.html")
    (report,) = driven(path, [{"slider0": 30}], [10, 30, 50])
    assert_heights(report, [parts(GaussianDesign(30, at, 1, 1).risk(), {}) for at in (10, 30, 50)])


@needs_chromium
def test_functions_sums_cases_and_assumptions(tmp_path):
    path = tmp_path / "page.html"
    other = r"\sum_{i=1}^m \frac{|x|^i}{i} + \log(x) + \max(x, \sqrt{\pi}) e^{-x} + \det(B) + \|B\|_F"
    givens = [
        r"0 \le x \le 1",
        "a < m",
        r"m \in \mathbb{N}",
        r"B := \begin{pmatrix} 0 & x \\ 2 & 3 \end{pmatrix}",
    ]
    options = [word for given in givens for word in ("-g", given)]
    assert main(["explore", "(x - a)^2", "x", "--curve", "other", other, *options, "-o", str(path)]) == 0
    moves = [{"slider0": 2, "slider1": 3}, {"slider0": -1}, {"slider0": 4}]
    above, below, broken = driven(path, moves, [0.5, 0, 2])
    value = 0.5 + 0.125 + 0.125 / 3 + np.log(0.5) + np.pi**0.5 * np.exp(-0.5) - 1 + 13.25**0.5
    assert_heights(above, [[value, 2.25], [np.nan, 4], [np.nan, np.nan]])
    assert (above["status"], below["status"]) == ("★ Minimum 1 at x = 1.", "★ Minimum 1 at x = 0.")
    assert broken["status"] == "These values break the assumption a < m."


@needs_chromium
def test_words_stay_words(tmp_path):
    words = '</script><img src=x onerror="window.hit=1"><b>$data & <!--'
    odd = sp.Symbol(words, real=True)
    path = symrisk.explore({words: (x - odd) ** 2}, x, path=tmp_path / "page.html", title=words)
    (report,) = driven(path, [{"slider0": 2}], [0])
    assert (report["legend"], report["heading"], report["injected"]) == ([words], words, 0)
    assert_heights(report, [[4]])


def test_the_page_is_whole_and_the_same_each_time(tmp_path):
    one, two = (
        symrisk.explore(r"\frac{x^2}{2} - a x", "x", path=tmp_path / name).read_text("utf-8") for name in "12"
    )
    assert one == two and "<mfrac>" in one and not re.search(r"https?:|src=|href=", one)


def test_mathml_brings_no_markup_of_the_author():
    markup = mathml(r"\text{<b>a</b>} < \href{file:x}{y}")
    assert "&lt;b&gt;" in markup and "<b>" not in markup and "href" not in markup


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sliders": {"z": (0, 1)}}, "no symbol z"),
        ({"sliders": {sigma: (0, 1, 2)}}, "start between"),
        ({"sliders": {sigma: (-2, -1)}}, "no start was found"),
    ],
)
def test_refusals(tmp_path, options, words):
    with pytest.raises(InputError, match=words):
        symrisk.explore(sigma * x**2, x, path=tmp_path / "page.html", **options)
    assert not list(tmp_path.iterdir())


def test_the_command_names_what_is_wrong(tmp_path, capsys):
    output = ["-o", str(tmp_path / "page.html")]
    assert main(["explore", r"\|v\|^2 + x^2", "x", "-g", r"v \in \mathbb{R}^3", *output]) == 2
    assert "v is not a scalar" in capsys.readouterr().err
    assert main(["explore", "a x^2", "x", "--over", "-1:2", "--slider", "a=1:3:2", *output]) == 0
    with pytest.raises(SystemExit):
        main(["explore", "x^2", "x", "--over", "nan:1", *output])


def test_no_source_file_is_replaced(tmp_path):
    notes = tmp_path / "notes.tex"
    notes.write_text("my work")
    (tmp_path / "link.pdf").symlink_to(notes)
    for write, path in ((symrisk.explore, notes), (symrisk.plot, tmp_path / "link.pdf")):
        with pytest.raises(InputError, match="source file"):
            write(x**2, x, path=path)
    assert notes.read_text() == "my work"


@needs_chromium
def test_measured_data(tmp_path):
    X = np.random.default_rng(0).standard_normal((6, 12))
    model = LinearModel(X - X.mean(0), np.ones(12), sigma**2)
    risk = model.risk(Ridge(lam), second_moment=X.T @ X)
    path = symrisk.explore(risk, lam, path=tmp_path / "page.html")
    (report,) = driven(path, [{"slider0": 2}], [1e-12, 1, 1e12])
    assert_heights(report, [parts(risk, {lam: at, sigma: 2}) for at in (1e-12, 1, 1e12)])
    assert "of rank 5" in path.read_text("utf-8")
    (report,) = driven(symrisk.explore(risk, lam, values={sigma: 2}, path=path), [{}], [1])
    best = symrisk.minimize(risk, lam, values={sigma: 2})
    assert report["status"] == f"★ Numerical minimum {float(best.value):.4g} at λ = {float(best.argmin):.4g}."
