import textwrap

import pytest

from symrisk import check


@pytest.fixture
def write(tmp_path):
    def written(text, name="notes.md"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return written


@pytest.fixture
def checked(write):
    return lambda text, name="notes.md": check(write(text, name))


@pytest.fixture
def statuses(checked):
    return lambda text, name="notes.md": " ".join(finding.status for finding in checked(text, name))
