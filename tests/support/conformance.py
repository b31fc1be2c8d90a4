"""Runs the suite that every store must pass (tests/conformance) against one server."""

import json
import subprocess

from tests.support.workspace import PROGRAM


def check_conformance(tmp_path, settings, folder, deviations=None, env=None):
    """`settings` is a connection's definition, and `folder` an existing, empty one on its store.

    `deviations` maps the name of each case that this server is known to fail to the reason. Such a case must
    fail, so that the list stays true.
    """
    connection = tmp_path / "conformance.yml"
    connection.write_text(json.dumps(settings))
    report = tmp_path / "conformance.json"
    variables = {
        "HOME": str(tmp_path),
        "AWS_EC2_METADATA_DISABLED": "true",
        "LANDFALL_CONFORMANCE_CONNECTION": str(connection),
        "LANDFALL_CONFORMANCE_FOLDER": str(folder),
    }
    command = [PROGRAM.with_name("store_conformance"), f"--gtest_output=json:{report}"]
    run = subprocess.run(
        command, env=variables | (env or {}), capture_output=True, text=True, errors="replace", timeout=280
    )
    output = (run.stdout + run.stderr)[-12000:]
    assert run.returncode in (0, 1), output
    suites = json.loads(report.read_text(errors="replace"))["testsuites"]
    cases = [case for suite in suites for case in suite["testsuite"]]
    assert cases, output
    assert {case["name"] for case in cases if "failures" in case} == set(deviations or {}), output
