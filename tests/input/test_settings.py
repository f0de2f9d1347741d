import re

import pytest

from anchorline.commands import init
from anchorline.exports.side_files import read_settings
from anchorline.refusal import Refusal
from anchorline.settings.load import from_json, parse_settings
from anchorline.settings.schema import Settings
from anchorline.study import Study


def test_values_are_typed_by_the_setting_and_not_by_yaml():
    settings = parse_settings("groups: no\nignore: [010, on]\ncodes: {omitted: 09}\nanchors_from_factors: no\nlevels:")
    assert (settings.groups, settings.ignore, settings.codes.omitted) == ([["no"]], ["010", "on"], ["09"])
    assert (settings.anchors_from_factors, settings.levels) == (False, None)


def test_later_entries_of_series_lie_over_earlier_ones():
    text = """
    scale: {mean: 500, sd: 100}
    blanks: Wrong
    series:
      - {subject: Reading, base_year: 2016/17, scale: {mean: 250}}
      - {grade: ["08", 9], base_year: [2022, 2014], blanks: null}
    """
    settings = from_json(parse_settings(text).model_dump_json())
    found = [settings.for_series(*series) for series in (("maths", "5"), ("reading", "5"), ("reading", "8"))]
    assert [(own.base_year, own.scale.mean, own.scale.sd, own.blanks) for own in found] == [
        ([], 500, 100, "wrong"),
        ([2016], 250, 100, "wrong"),
        ([2014, 2022], 250, 100, None),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("base_yaer: 2014", "Did you mean `base_year`?"),
        ("codes: {omited: 9}", "Did you mean `omitted`?"),
        ("series: [{grade: 5, blank: wrong}]", "`series`, entry 1: `blank` is not a setting. Did you mean `blanks`?"),
        ("series: [{grade: 5, path_pattern: x}]", "holds for the whole study"),
        ("columns: {År: year}", "write `our name: your header`"),
        ("blanks: zero", "`blanks` is 'zero'. It should be 'missing' or 'wrong'."),
        ("scale: 50", "`scale` is '50'"),
        ("scale: {sd: nan}", "finite"),
        ("percentiles: [0.05]", "greater than or equal to 1"),
        ("drift: free\ndrift: keep", "line 2: `drift` is set twice"),
        ("path_pattern: {subject}_{year}", "quote a value that starts with `{`"),
        ("path_pattern: '{subjekt}_{year}'", "Did you mean `subject`?"),
        ("codes: {omitted: 9, not_reached: 9.0}", "listed twice"),
        ("replicates: {prefix: w}", "give either `prefix` and one of `fay`"),
        ("item_bank: {file: bank.csv, form: difficulty}", "`d` is needed"),
        ("- blanks", "must hold settings"),
        ("{[a]: b}", "anchorline.yml"),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(Refusal, match=re.escape(cause)):
        parse_settings(text)


def test_settings_under_a_near_name_are_not_passed_over(tmp_path):
    (tmp_path / "anchorline.yaml").write_text("blanks: wrong")
    with pytest.raises(Refusal, match=r"Save it as anchorline\.yml"):
        read_settings(Study(tmp_path))


def test_init_writes_a_valid_example_of_every_setting_and_overwrites_nothing(tmp_path):
    study = Study(tmp_path / "new")
    init.run(study.folder)
    assert study.exports.is_dir() and read_settings(study) == Settings(publish="manual")
    examples = re.sub(r"(?m)^#(?! )|^#(?=  )", "", study.settings.read_text(encoding="utf-8"))
    assert parse_settings(examples).model_fields_set == set(Settings.model_fields)

    study.settings.write_text("blanks: wrong")
    init.run(study.folder)
    assert study.settings.read_text() == "blanks: wrong"
