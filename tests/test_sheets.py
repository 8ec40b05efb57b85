"""CSV text as Excel and pandas read it."""

import codecs
import re

from conftest import ROOT

from rirl.human.exports.sheets import write_sheets

COLUMNS = {"answers": "session participant answer seconds"}
ROWS = [("a", "007", "None", 1.5), ("b", "010", "Größe, 日本語", None), ("c", "1e3", None, 2)]


def test_a_table_tells_excel_that_it_is_utf_8(tmp_path):
    write_sheets(tmp_path / "tables", COLUMNS, [("answers", ROWS[1])])
    text = 'session,participant,answer,seconds\r\nb,010,"Größe, 日本語",\r\n'
    assert (tmp_path / "tables" / "answers.csv").read_bytes() == codecs.BOM_UTF8 + text.encode()


def test_the_documented_pandas_call_keeps_text_as_text(tmp_path, monkeypatch):
    write_sheets(tmp_path / "tables", COLUMNS, [("answers", row) for row in ROWS])
    page = (ROOT / "docs" / "formats.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"```python\n([^`]*read_csv[^`]*)```", page)
    monkeypatch.chdir(tmp_path)
    exec(code, names := {})
    answers = names["tables"]["answers"]
    assert answers["session"].tolist() == ["a", "b", "c"]
    assert answers["participant"].tolist() == ["007", "010", "1e3"]
    assert answers["answer"].dropna().tolist() == ["None", "Größe, 日本語"]
    assert answers["seconds"].sum() == 3.5
