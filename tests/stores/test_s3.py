from tests.support.conformance import check_conformance


def test_conformance(tmp_path, minio):
    check_conformance(tmp_path, minio.settings, minio.new_folder())
