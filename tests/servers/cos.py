"""A stand-in for Tencent COS: MinIO behind a front that refuses what COS is documented or reported to refuse."""

import contextlib
import lzma
import re
from dataclasses import dataclass

import pytest

from tests.servers.front import Front, front_server, xml_error
from tests.servers.minio import Minio

DOMAIN = "cos.ap-test.localhost"  # Clients take every name under .localhost for loopback.


def crc64(content):
    """COS's checksum is the one that xz puts at the end of a block, just before the index."""
    if not content:
        return 0
    packed = lzma.compress(content, check=lzma.CHECK_CRC64, preset=0)
    index = len(packed) - 12 - (int.from_bytes(packed[-8:-4], "little") + 1) * 4
    return int.from_bytes(packed[index - 8 : index], "little")


def refusal(request):
    if not re.fullmatch(rf"[a-z0-9-]+-\d+\.{DOMAIN}:\d+", request.headers["host"]):
        return xml_error(403, "PathStyleDomainForbidden")
    trailers = any(re.match("x-amz-(trailer|checksum|sdk-checksum)", name) for name in request.headers)
    if trailers or "aws-chunked" in request.headers.get("content-encoding", ""):
        return xml_error(400, "InvalidArgument")
    if "list-type" in request.query or ("delete" in request.query and "content-md5" not in request.headers):
        return xml_error(400, "InvalidRequest")
    if len(request.path.encode()) > 851:
        return xml_error(400, "KeyTooLong")
    if request.method == "POST":
        numbers = [int(number) for number in re.findall(rb"<PartNumber>(\d+)", request.body)]
        if numbers != list(range(1, len(numbers) + 1)):
            return xml_error(400, "InvalidPartOrder")
    return None


@dataclass
class Cos:
    minio: Minio
    front: Front

    @property
    def settings(self):
        address = {"type": "cos", "region": "ap-test", "endpoint": f"http://{DOMAIN}:{self.front.port}"}
        return self.minio.settings | address

    @property
    def client(self):
        return self.minio.client

    def new_folder(self):
        return self.minio.new_folder()

    def answer(self, request):
        reply = refusal(request) or self.front.forward(request)
        if reply.status == 200 and request.method == "POST" and "uploadId" in request.query:
            reply.body = b"    " + reply.body
        if reply.status == 200 and request.method == "GET" and request.path != "/" and len(reply.body) < 100_000:
            reply.headers["x-cos-hash-crc64ecma"] = crc64(reply.body)
        return reply


@contextlib.contextmanager
def cos_server(minio):
    with front_server(minio.port) as front:
        server = Cos(minio, front)
        front.rule = server.answer
        yield server


@pytest.fixture
def cos(minio):
    with cos_server(minio) as server:
        yield server
