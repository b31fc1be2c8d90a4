from tests.support.conformance import check_conformance


def test_conformance(tmp_path, cos):
    check_conformance(tmp_path, cos.settings, cos.new_folder())
