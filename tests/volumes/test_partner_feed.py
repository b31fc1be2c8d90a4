import gzip
import json

import pytest

from tests.support.workspace import put_file
from tests.volumes.reading import assert_all_marked


@pytest.mark.extended
def test_gbk_text_on_ftp_becomes_gzipped_json_in_a_volume_on_s3(workspace, proftpd, minio):
    outbox = proftpd.new_folder()
    put_file(outbox / "订单1.txt", "编号|城市|金额\r\n1|深圳|12.50\r\n".encode("gbk"))
    # The second byte of 皘 is that of "|".
    put_file(outbox / "订单2.txt", "编号|城市|金额\r\n2|皘|7.25\r\n".encode("gbk"))
    bucket = minio.new_folder()
    workspace.connection("partner", proftpd.settings)
    workspace.connection("lake", minio.settings)
    workspace.call("volume", "create", "raw.partners.acme", "--location", f"lake:{bucket}/acme")
    task = {
        "source": {"connection": "partner", "path": f"{proftpd.path(outbox)}/*.txt"},
        "read": {"delimiter": "pipe", "encoding": "gbk"},
        "target": {"volume": "raw.partners.acme", "folder": "${yyyy}", "file": "a.json.gz", "markers": ["ok", "ctl"]},
    }
    workspace.task("orders", task)
    workspace.call("run", "orders", "--at", "2031-07-01")

    landed = minio.client.download(f"{bucket}/acme/2031")
    assert json.loads(gzip.decompress(landed["a.json.gz"])) == [
        {"编号": 1, "城市": "深圳", "金额": 12.5},
        {"编号": 2, "城市": "皘", "金额": 7.25},
    ]
    assert_all_marked(landed)
