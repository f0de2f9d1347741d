"""The macros on a long table, in a plain DuckDB session."""

import duckdb
import pandas as pd
import pytest

import anchorline
from support.long_tables import long_frame
from support.studies import simulated_frames

GAPS = "select * replace (if({} hash(pupil_id, item) % 20 = 0, {}, score) as score) from responses"
FIGURES = ["estimate", "standard_error", "ci_lower", "ci_upper", "pupil_count"]


@pytest.fixture(scope="module")
def session():
    with duckdb.connect() as connection:
        anchorline.register(connection)
        connection.from_df(long_frame(simulated_frames())).create("responses")
        yield connection


def on(session, rows, macro="calibrate", arguments=""):
    call = f"anchorline_{macro}('changed'{arguments and ', '}{arguments})"
    return session.execute(f"with changed as ({rows}) from {call}").df()


def assert_same(ours, theirs, columns=FIGURES):
    assert len(ours) > 0
    pd.testing.assert_frame_equal(ours[columns], theirs[columns], check_dtype=False, rtol=0, atol=1e-4)


@pytest.mark.parametrize(
    ("macro", "published", "others"),
    [
        ("calibrate", "scale_trends where group_type = 'all' order by year", ["year", "sd"]),
        ("percentiles", "percentile_trends where group_type = 'all' order by year, percentile", ["percentile"]),
        ("probability_trend", "probability_trends order by year", ["p_value", "reference_year"]),
    ],
)
def test_the_figures_are_those_of_a_study(session, built_study, macro, published, others):
    assert_same(on(session, "from responses", macro), built_study.published(f"from {published}"), FIGURES + others)


def test_the_item_parameters_are_those_of_a_study(session, built_study):
    steps = "select unnest(items, recursive := true) from anchorline_calibrate('responses')"
    ours = f"select distinct * from ({steps}) order by all"
    theirs = built_study.published("from item_parameters where method = 'fcip' order by item, step")
    assert_same(session.execute(ours).df(), theirs, ["item", "step", "discrimination", "difficulty"])


def test_names_types_and_order_change_nothing(session):
    rows = """select pupil_id as "Elev ""nr", year::varchar as år, item as "it's", score::double as "select"
        from responses order by hash(pupil_id, item)"""
    names = """pupil_id := 'elev "nr', year := 'år', item := 'it''s', score := 'select'"""
    assert_same(on(session, rows, arguments=names), on(session, "from responses"))


def test_each_by_group_is_a_scale_of_its_own(session):
    rows = "select *, nullif(gender, 'girl') as result from responses"
    both = on(session, rows, arguments="by := ['result']")
    girls = both[both.result.isna()].reset_index()
    assert_same(girls, on(session, "from responses where gender = 'girl'"))
    assert both[both.year == 2014].estimate.tolist() == [50, 50]


def test_no_column_s_name_or_type_confuses_groups_or_pupils(session):
    rows = """select * replace (unhex(md5(pupil_id)) as pupil_id), 'x' as series, 'x' as by_1
        from responses, (values (-1::hugeint), (0)) as tests (test)"""
    both = on(session, rows, arguments="by := ['test']")
    assert_same(both[both.test == 0].reset_index(), on(session, "from responses"))


def test_a_group_without_a_probability_trend_is_named(session):
    with pytest.raises(duckdb.Error, match=r"gender boy\), no two years"):
        on(session, "from responses where gender = 'girl' or year = 2014", "probability_trend", "by := 'gender'")


def test_null_scores_follow_blanks(session):
    with_nulls = GAPS.format("", "null")
    assert_same(on(session, with_nulls, arguments="blanks := 'wrong'"), on(session, GAPS.format("", 0)))
    left_out = on(session, f"from ({with_nulls}) where score is not null")
    assert_same(on(session, with_nulls, arguments="blanks := 'missing'"), left_out)
    # An item with no row was not given, whatever a null means.
    assert_same(on(session, f"from ({with_nulls}) where score is not null", arguments="blanks := 'wrong'"), left_out)


def test_school_years_and_codes_are_read_as_in_a_study(session):
    rows = "select * replace (year || '/' || (year - 1999) as year, if(score = 0, 9, score) as score) from responses"
    assert_same(on(session, rows, arguments="codes := {'omitted': 9}"), on(session, "from responses"))


def test_a_pupil_with_no_score_is_absent_even_when_blanks_are_wrong(session):
    rows = "from responses union all by name select distinct 'absent' as pupil_id, year, item from responses"
    assert_same(on(session, rows, arguments="blanks := 'wrong'"), on(session, "from responses"))


def test_a_weight_of_two_counts_as_two_pupils(session):
    weighted = "select *, if(gender = 'girl', 2, 1) as w from responses"
    doubled = """from responses
        union all select * replace (pupil_id || 'b' as pupil_id) from responses where gender = 'girl'"""
    for macro in ("calibrate", "probability_trend"):
        assert_same(on(session, weighted, macro, "weight := 'w'"), on(session, doubled, macro), ["estimate"])


def test_copies_within_a_cluster_add_no_precision(session):
    copies = "select * replace (pupil_id || '/' || range as pupil_id), pupil_id as twin from responses, range(2)"
    clustered = on(session, copies, "probability_trend", "cluster := 'twin'")
    assert_same(clustered, on(session, "from responses", "probability_trend"), ["estimate", "standard_error"])


def test_settings_reach_the_result(session):
    default = on(session, "from responses", "percentiles").query("percentile == 90").estimate.to_numpy()
    found = on(session, "from responses", "percentiles", "percentiles := [90], scale := {'mean': 500, 'sd': 100}")
    assert found.estimate.to_numpy() == pytest.approx(10 * default)


def test_a_leaked_anchor_is_freed_and_named(session):
    leak = "year = 2016 and item = 'anchor04_1' and hash(pupil_id) % 4 > 0"
    rows = f"select * replace (if({leak}, greatest(score, 1), score) as score) from responses"
    assert list(on(session, rows).freed_anchors[2]) == ["anchor04_1"]
    assert list(on(session, rows, arguments="drift := 'keep'").freed_anchors[2]) == []
    without = on(session, "from responses where not (year = 2016 and item = 'anchor04_1')", "probability_trend")
    assert_same(on(session, rows, "probability_trend"), without)


def test_an_item_that_the_calibration_excludes_is_no_anchor(session):
    backwards = "select * replace (if(item = 'anchor01_1', 1 - score, score) as score) from responses"
    assert all(list(items) == ["anchor01_1"] for items in on(session, backwards).excluded_items[:2])
    without = on(session, "from responses where item <> 'anchor01_1'", "probability_trend")
    assert_same(on(session, backwards, "probability_trend"), without)


@pytest.mark.parametrize("macro", ["calibrate", "percentiles", "probability_trend"])
def test_no_rows_give_no_rows(session, macro):
    assert on(session, "from responses limit 0", macro).empty


def with_one(column, value):
    return f"select * replace (if(rowid = 7, {value}, {column}) as {column}) from responses"


@pytest.mark.parametrize(
    ("rows", "arguments", "message"),
    [
        (with_one("score", "0.5"), "", "line 8, item .*'0.5' is not a score"),
        (with_one("score", "9"), "", "9 looks like an undeclared code"),
        (with_one("item", "null"), "", "line 8, column item: a blank"),
        (with_one("pupil_id", "null"), "", "line 8, column pupil_id: a blank"),
        (with_one("year", "null"), "", "line 8, column year: a blank"),
        (GAPS.format("year = 2015 and", "null"), "", "there are blanks inside pupils' forms"),
        ("from responses union all from responses where rowid = 7", "", "'p2014-7' has item .* twice"),
        ("select *, 1 as top from responses", "max_score := 'top'", "2 is above the item's max_score"),
        ("select *, score + 1 as w from responses", "weight := 'w'", "column weight: .* differs from another row"),
        ("select *, nullif(gender, 'boy') as c from responses", "cluster := 'c'", "is not a cluster"),
        (
            "select * replace (item || year as item) from responses",
            "by := 'gender'",
            r"gender boy\), 2015 is not linked",
        ),
        ("from responses", "drift := 'never'", "`drift` is 'never'"),
        ("from responses", "score := 'points'", "points"),
    ],
)
def test_rows_that_would_be_misread_are_refused(session, rows, arguments, message):
    with pytest.raises(duckdb.Error, match=message):
        on(session, rows, arguments=arguments)


@pytest.mark.parametrize("macro", ["calibrate", "probability_trend"])
def test_new_items_under_old_names_are_refused(session, macro):
    numbered = """select year, item, row_number() over (partition by year order by avg(score) * if(year = 2015, -1, 1))
        as number from responses where item not like 'anchor%' group by year, item having max(score) = 1"""
    rows = f"select pupil_id, year, number as item, score from responses join ({numbered}) using (year, item)"
    with pytest.raises(duckdb.Error, match="new items under old names"):
        on(session, rows, macro, "drift := 'keep'")


def test_registering_twice_leaves_a_read_only_database_usable(tmp_path):
    with duckdb.connect(tmp_path / "own.duckdb") as connection:
        connection.from_df(long_frame(simulated_frames(means=[0], pupils=500))).create("responses")
    with duckdb.connect(tmp_path / "own.duckdb", read_only=True) as connection:
        anchorline.register(connection)
        anchorline.register(connection)
        assert connection.sql("select estimate from anchorline_calibrate('responses')").fetchall() == [(50,)]
