"""How files' columns find the target's, and `fields`."""

from datetime import UTC, datetime
from decimal import Decimal as D


def test_columns_bind_by_name_without_case_and_outer_spaces(feed):
    feed.load("Order ID,Größe\n1,S\n")
    report = feed.load(" GRÖßE ,order id\nM,2\n")
    assert feed.rows() == [{"order_id": 1, "größe": "S"}, {"order_id": 2, "größe": "M"}]
    assert not feed.notices(report, "columns.added")


def test_repeated_and_blank_names_keep_their_columns_across_runs(feed):
    feed.load(",stop,stop,stop_2\n1,a,b,c\n")
    feed.load("stop_2,stop,,stop\nf,d,2,e\n")
    assert feed.rows() == [
        {"column_1": 1, "stop": "a", "stop_3": "b", "stop_2": "c"},
        {"column_1": 2, "stop": "d", "stop_3": "e", "stop_2": "f"},
    ]


def test_keys_that_differ_only_in_case_never_trade_places(feed):
    feed.load(feed.jsonl({"ref": "a"}, {"Ref": "B"}), ending="jsonl")
    feed.load(feed.jsonl({"Ref": "C"}), feed.jsonl({"Ref": "D", "ref": "e"}), ending="jsonl")
    assert feed.column("ref") == ["a", None, None, "e"]
    assert feed.column("ref_2") == [None, "B", "C", "D"]


def test_new_and_absent_columns_are_reported(feed):
    feed.load("id,hue\n1,red\n")
    report = feed.load("id,finish\n2,matt\n")
    assert feed.notices(report, "columns.added") == ['Column "finish" is new; earlier rows have NULL in it.']
    assert feed.notices(report, "columns.absent") == ['Column "hue" is absent, so it is NULL.']


def test_a_table_that_a_user_made_is_found_by_its_names_and_not_widened(feed, workspace):
    workspace.query("create schema s; create table s.t (order_id bigint, price decimal(5,2), paid boolean)")
    feed.load("Order ID,Price,Paid\n1,2.500,yes\n")
    error = feed.refusal("Order ID,Price,Paid\n2,2.505,no\n")
    assert feed.rows() == [{"order_id": 1, "price": D("2.5"), "paid": True}]
    assert (error["line"], error["column"]) == (2, "Price")


def test_fields_choose_order_rename_cast_and_add(feed, workspace):
    workspace.put("in/orders_12.csv", "Order ID,amount,zip,secret\n1,2.5,10115,x\n")
    fields = [
        {"name": "total", "from": "amount"},
        {"name": "as_sent", "from": "amount", "type": "text"},
        "order_id",
        {"name": "zip", "type": "text"},
        {"name": "version", "value": "2"},
        {"name": "region", "value": "${region}"},
        {"name": "region_number", "value": "${region}", "type": "bigint"},
        {"name": "origin", "value": "${file}"},
        {"name": "sent", "value": "${file_modified}"},
    ]
    feed.load(settings={"fields": fields, "source.regex": r"_(?P<region>\w+)\.csv"})
    assert list(feed.rows()[0].items()) == [
        ("total", D("2.5")),
        ("as_sent", "2.5"),
        ("order_id", 1),
        ("zip", "10115"),
        ("version", 2),
        ("region", "12"),
        ("region_number", 12),
        ("origin", "orders_12.csv"),
        ("sent", datetime(2020, 9, 13, 12, 26, 40, tzinfo=UTC)),
    ]


def test_a_star_stands_for_the_rest_and_loses_none_of_it(feed):
    fields = [{"name": "last", "from": "c"}, "*", {"name": "b", "value": "fixed"}]
    assert feed.convert("a,b,c\n1,2,3\n", to="out.csv", settings={"fields": fields}) == "last,a,b_2,b\n3,1,2,fixed\n"


def test_a_chosen_column_that_nothing_has_is_an_error(feed):
    error = feed.refusal("id,amount\n1,2\n", settings={"fields": ["id", "amont"]})
    assert (error["code"], error["remedy"]) == ("fields.no_such_column", 'Did you mean "amount"?')


def test_a_chosen_column_that_one_file_lacks_is_null(feed):
    settings = {"fields": ["id", "amount"]}
    feed.load("id,amount\n1,2\n", settings=settings)
    report = feed.load("id,other\n2,x\n", settings=settings)
    assert feed.column("amount") == [2, None]
    assert feed.notices(report, "columns.absent")


def test_preview_shows_what_a_load_would_make(workspace):
    workspace.put("a.csv", "Order ID;Price\n007;1,5\n8;2,25\n")
    shown = workspace.call("preview", "a.csv").text
    assert all(part in shown for part in ("order_id", "decimal(18,2)", "007", "1.50"))
