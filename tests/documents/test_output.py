import json

import pytest

from symrisk import check
from symrisk.cli import main

NOTES = "First $2 + 2 = 4$.\nThen $(a - b)^2 = a^2 + 2ab + b^2$, and $u + v = \\int w$.\n"


def test_a_flag_shows_its_place_counterexample_and_repair(write, capsys):
    path = write(NOTES)
    assert main(["check", str(path)]) == 1
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].startswith(f"{path}:2:23: refuted")
    assert lines[1][lines[2].index("^") :].startswith("+ 2ab")
    assert any("left side" in line for line in lines)
    assert any(line.endswith("proved repair: (a - b)^2 = a^2 - 2ab + b^2") for line in lines)
    assert lines[-2] == "3 links in 1 file: 1 flagged, 1 verified, 1 undecided."
    assert lines[-1] == "Not checked: 33% of the links. Why: notation that is not known (1)."


@pytest.mark.parametrize(("options", "code", "shown"), [([], 0, 0), (["--strict"], 1, 1), (["-vv"], 0, 2)])
def test_undecided_links_are_quiet_unless_asked_for(write, capsys, options, code, shown):
    assert main(["check", *options, str(write("$2 + 2 = 4$ and $u + v = \\int w$"))]) == code
    assert capsys.readouterr().out.count("= step:") == shown


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.ipynb", "{", "not valid JSON"),
        ("a.ipynb", "[]", "not a notebook"),
        ("a.md", "\n\n<!-- symrisk: skpi -->", "a.md:1: in this symrisk comment"),
    ],
)
def test_unreadable_input_exits_with_2(write, capsys, name, text, cause):
    assert main(["check", str(write(text, name))]) == 2
    assert cause in capsys.readouterr().err


def test_json_is_the_same_in_parallel(write, capsys):
    folder = write(NOTES).parent
    write(NOTES, "more.tex")
    assert main(["check", "--json", "-j2", str(folder)]) == 1
    records = json.loads(capsys.readouterr().out)
    assert records == json.loads(json.dumps(check(folder).records()))
    assert len(records) == 6
    assert {"file", "line", "column", "statement", "status"} <= records[0].keys()


def test_the_page_typesets_formulas_and_keeps_text_as_text(write, tmp_path):
    hostile = r"$\text{<img>} + \href{javascript:x}{y} + \text{&lt;script&gt;} = 1$"
    page = tmp_path / "report.html"
    main(["check", "--html", str(page), str(write(NOTES + hostile, "<b>.md"))])
    html = page.read_text(encoding="utf-8")
    assert html.count('<article class="flagged">') == 1
    assert "<msup>" in html
    assert not any(part in html for part in ("<img", "<script", " href=", "<b>.md", "http://", "https://"))


def test_control_characters_do_not_reach_the_terminal(checked):
    assert "\x1b" not in checked("\x1b[2J $1 + 1 = 3$").text()
