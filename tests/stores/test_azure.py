from tests.support.conformance import check_conformance


def test_conformance(tmp_path, azurite):
    check_conformance(tmp_path, azurite.settings, azurite.new_folder())
