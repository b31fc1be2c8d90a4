from tests.support.conformance import check_conformance


def test_conformance(tmp_path):
    (tmp_path / "store").mkdir()
    check_conformance(tmp_path, {"type": "local"}, tmp_path / "store")
