from tests.support.conformance import check_conformance


def test_conformance(tmp_path, hdfs):
    check_conformance(tmp_path, hdfs.settings, hdfs.new_folder())
